#pragma once

#include <vector>

#include "core/backend/ascend/emulator/checks/pipe_races.h"
#include "core/backend/ascend/emulator/checks/unwritten.h"
#include "core/backend/ascend/emulator/chip.h"
#include "core/backend/ascend/emulator/data_cache.h"
#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// What memory holds before it is written: a huge number in every floating type. It is not NaN, since
/// kernels that multiply it by zero pass on hardware.
constexpr char kGarbage = 0x7B;

template <class Bytes>
constexpr Bytes whole_blocks(Bytes bytes) {
    return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

struct Queue {
    enum class State { Free, Taken, Queued };
    struct Buffer {
        Local place;
        State state = State::Free;
        Stamp released;  ///< by the pipe that used it last
    };
    struct Entry {
        Local tensor;
        Stamp filled;
    };
    Route route{};
    std::size_t depth = 0;
    std::vector<Buffer> buffers;
    std::size_t next = 0;  ///< buffers are handed out in turn
    std::vector<Entry> entries;
};

/// The flags from one pipe to another.
struct Events {
    static constexpr int kCount = 8;
    struct Flag {
        int event;
        Stamp stamp;
        Site site;
    };
    std::vector<Flag> raised;
    std::uint8_t claimed = 0;  ///< a bit for each
};

/// What a kernel can set in a core. Each block starts afresh.
struct Settings {
    void* pipe = nullptr;
    std::uint64_t allocated = 0;
    std::vector<Queue> queues;
    PerPipe<PerPipe<Events>> events{};

    bool mask_counts = false;
    std::array<std::uint64_t, 2> mask{~std::uint64_t{0}, ~std::uint64_t{0}};  ///< low, high
    std::array<std::uint64_t, 2> compared{};
    float dequantise_scale = 1;
    float last_sum = 0;
    std::uint64_t pad_value = 0x0101010101010101 * kGarbage;
    Atomic atomic = Atomic::None;
    Type atomic_type = Type::Float;
};

/// The vector core that is running one block of a kernel.
struct Core : Settings {
    std::int64_t block = 0;
    std::uint32_t turn = 0;  ///< see GlobalMemory
    Timeline timeline;
    DataCache data_cache;
    PipeRaces races;
    Unwritten unwritten;
    alignas(kRepeatBytes) std::array<char, kUnifiedBufferBytes> unified_buffer;

    std::int64_t offset_of(const char* place) const { return place - unified_buffer.data(); }
};

/// Null while host code runs.
[[gnu::visibility("hidden")]] inline Core* running_core = nullptr;

inline Core& core() {
    if (running_core == nullptr) [[unlikely]]
        fault("launch", "an Ascend C call was made outside a kernel", "Launch kernels with <<<>>>");
    return *running_core;
}

/// Warns of flags that the block has set and not waited for.
void check_flags_at_exit();

}  // namespace evokernel_emu
