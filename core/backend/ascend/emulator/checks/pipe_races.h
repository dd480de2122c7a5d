#pragma once

#include <span>

#include "core/backend/ascend/emulator/checks/unwritten.h"
#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// Finds two pipes that use one block of their core's memory with no queue, flag or barrier between them.
class PipeRaces {
public:
    PipeRaces(bool is_cube, std::size_t bytes);

    void begin_block() { expose({0, kUnifiedBufferBytes}); }

    /// Notes the operation that has just been issued.
    void begin(const Operation& operation, const Timeline& timeline);
    void access(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline);

    /// Any load or store of the scalar unit. That of a GetValue or a SetValue has been ordered by now.
    void access_by_pointer(Site site, bool writes, Blocks blocks, const Timeline& timeline);

    /// A barrier on one pipe.
    void order(Pipe pipe, const Timeline& timeline) {
        marks_[index_of(pipe)].ordered = timeline.issued(pipe);
    }

    /// The pipe's last operation that its next cannot overtake.
    std::uint32_t last_ended(Pipe pipe, const Timeline& timeline) const;

    /// Warns if the pipe's own earlier write to these may not have ended.
    void check_own_writes(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline) const;

    /// The kernel takes a raw pointer to these.
    void expose(Blocks blocks);

    /// The compiler orders GetValue and SetValue with the other pipes, so they wait and never race.
    void order_scalar(std::uint32_t block, bool writes, Timeline& timeline) {
        if (writes) is_set_in_order_[block] = true;
        for (const Pipe pipe : kVectorPipes) {
            const auto& marks = marks_[index_of(pipe)];
            const auto done = timeline.done(Pipe::Scalar, pipe);
            if (marks.written[block] > done || (writes && marks.read[block] > done)) [[unlikely]]
                timeline.wait(Pipe::Scalar, timeline.stamp(pipe));
        }
    }

private:
    static constexpr std::array kVectorPipes{Pipe::Vector, Pipe::CopyIn, Pipe::CopyOut};
    static constexpr std::array kCubePipes{Pipe::CopyIn, Pipe::CopyOut, Pipe::Cube, Pipe::Load, Pipe::Store};

    struct Record {
        std::uint32_t number = 0;
        const char* call = nullptr;
        Site site = nullptr;
        double start = 0;
    };
    /// For each block, the number of the pipe's last operation that touched it.
    struct Marks {
        std::vector<std::uint32_t> written;
        std::vector<std::uint32_t> read;
        std::array<Record, 256> recent{};
        std::uint32_t ordered = 0;  ///< the last operation before a barrier
    };

    void check(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline) const;
    void check_raw_writes(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline) const;
    Record record_of(Pipe pipe, std::uint32_t number) const;
    void report(const Access& access, Pipe pipe, Pipe other, const Record& earlier, bool other_writes,
                const Timeline& timeline) const;

    bool is_cube_;
    std::span<const Pipe> watched_;
    PerPipe<Marks> marks_{};  ///< the scalar pipe's are of writes through raw pointers
    std::array<Site, kUnifiedBufferBlocks> raw_writers_{};
    std::uint32_t last_raw_write_ = 0;
    std::array<bool, kUnifiedBufferBlocks> is_set_in_order_{};  ///< by SetValue, since it was last exposed
};

}  // namespace evokernel_emu
