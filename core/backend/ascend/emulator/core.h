#pragma once

#include <map>
#include <vector>

#include "core/backend/ascend/emulator/checks/pipe_races.h"
#include "core/backend/ascend/emulator/checks/unwritten.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/data_cache.h"
#include "core/backend/ascend/emulator/knowledge.h"
#include "core/backend/ascend/emulator/local_memory.h"
#include "core/backend/ascend/emulator/timeline.h"
#include "core/backend/ascend/emulator/traffic.h"
#include "emu/cube_unit.h"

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
    Site site = nullptr;  ///< of its InitBuffer, while debugging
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

/// What a kernel can set in a cube core, and what its unit flags stand at.
struct CubeSettings {
    /// A call with a unit flag, which the other pipe waits for by itself.
    struct Flagged {
        std::int64_t first = 0;  ///< bytes of the core's memory
        std::int64_t end = 0;
        Stamp ended;
        double cycles = 0;
        bool is_held = true;  ///< until a Fixpipe takes it
    };

    Image image;
    std::uint64_t image_padding = 0;
    bool is_hf32 = false;
    std::uint32_t matrices = 1;
    std::uint32_t matrix_source_stride = 0;
    std::uint32_t matrix_target_stride = 0;
    std::uint64_t scale = 0;
    Local scales;
    std::vector<Flagged> products;
    std::vector<Flagged> stores;
};

/// How far a core has come, for the debugger.
struct Progress {
    std::size_t visit = SIZE_MAX;
    std::uint64_t last_call = 0;
    std::int64_t line = -1;
    std::size_t first_in_line = 0;       ///< the place of the call with which it began that line
    std::map<std::int64_t, int> passes;  ///< by line
};

/// What a kernel can set in a core. Each block starts afresh.
struct Settings {
    void* pipe = nullptr;
    std::array<std::uint64_t, kSpaces.size()> allocated{};
    std::vector<Queue> queues;
    std::vector<std::pair<Local, Site>> buffers;  ///< while debugging
    Progress progress;
    PerPipe<PerPipe<Events>> events{};

    bool mask_counts = false;
    std::array<std::uint64_t, 2> mask{~std::uint64_t{0}, ~std::uint64_t{0}};  ///< low, high
    std::array<std::uint64_t, 2> compared{};
    float dequantise_scale = 1;
    float last_sum = 0;
    float last_extreme = 0;
    std::uint32_t last_extreme_index = 0;
    std::array<std::uint32_t, 4> last_merged{};
    std::array<std::uint64_t, 64> address_registers{};
    const void* accessed = nullptr;  ///< by the GetValue or SetValue whose load or store comes next
    CubeSettings cube;
    std::uint64_t pad_value = 0x0101010101010101 * kGarbage;
    Atomic atomic = Atomic::None;
    Type atomic_type = Type::Float;
};

/// A core that is running its half of one block of a kernel.
struct Core : Settings {
    explicit Core(bool is_cube_core)
        : is_cube(is_cube_core),
          memory(is_cube ? kCubeMemoryBytes : kUnifiedBufferBytes),
          races(is_cube, memory.size()),
          unwritten(memory.size()) {}

    const bool is_cube;
    std::int64_t block = 0;  ///< as GetBlockIdx gives it
    std::int64_t seat = 0;   ///< which of the chip's cores of its kind it is
    std::uint32_t turn = 0;  ///< see GlobalMemory
    std::vector<char> memory;
    Timeline timeline;
    Knowledge knowledge;
    Traffic traffic;
    DataCache data_cache;
    PipeRaces races;
    Unwritten unwritten;

    CoreId id() const { return {block, is_cube}; }
    std::int64_t offset_of(const char* place) const { return place - memory.data(); }

    /// A call on the other kind of core's memory does nothing.
    bool has(Space space) const { return is_cube == (space != Space::Unified); }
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
