#pragma once

#include <array>
#include <vector>

#include "core/backend/ascend/emulator/checks/shadow.h"
#include "core/backend/ascend/emulator/knowledge.h"

namespace evokernel_emu {

struct Tensor;

/// Who has used each byte of one tensor.
struct Footprints {
    Shadow written;
    Shadow updated;  ///< atomically
    Shadow read;
    Shadow read_by_cube;  ///< apart, since a core's copies in may be reading the same bytes meanwhile
};

/// Finds two overlapping accesses to global memory that nothing orders, by two pipes or by two cores, of
/// which one is a write and not both are atomic. It goes by what waits for what, and never by modelled time.
class GlobalRaces {
public:
    struct Use {
        const char* call;
        Site site;
        Pipe pipe;
        Touch touch;
    };

    /// Everything so far has ended.
    void begin_launch(std::vector<Tensor>& tensors);

    /// The running block's pipe uses a range of `tensor`, in the operation that it was given last.
    void access(const Use& use, Tensor& tensor, const void* address, std::uint64_t bytes);

private:
    using Mark = Shadow::Mark;

    struct Record {
        Use use;
        CoreId core;
        std::uint32_t number;  ///< among its pipe's operations
    };

    Mark mark_for(const Use& use);
    const Record& record(Mark mark) const { return records_[mark - first_mark_]; }
    static bool is_ordered(const Record& earlier, Pipe pipe);
    static void check_overtaking(const Use& use, const Record& earlier, const Tensor& tensor);
    void check_writers(const Use& use, const Tensor& tensor, std::uint64_t first, std::uint64_t end) const;

    /// `overlaps` is false if they share only a line of the data cache.
    [[gnu::cold]] static void report(const Use& use, const Record& earlier, const Tensor& tensor,
                                     std::uint64_t byte, bool overlaps);

    std::vector<Record> records_;  ///< of this launch
    Mark first_mark_ = 1;          ///< of the first record; lower ones are of launches that have ended
    std::array<Mark, 256> recent_{};

    bool has_scalar_writes_ = false;
};

}  // namespace evokernel_emu
