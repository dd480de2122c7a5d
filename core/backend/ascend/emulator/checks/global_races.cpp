#include "core/backend/ascend/emulator/checks/global_races.h"

#include <algorithm>

#include "core/backend/ascend/emulator/checks/ordering.h"
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

constexpr std::uint64_t kLine = DataCache::kLineBytes;
constexpr Shadow::Mark kMostMarks = 1U << 31;

const char* verb_of(Touch touch) {
    return touch == Touch::Read ? "reads" : touch == Touch::Write ? "writes" : "atomically updates";
}

}  // namespace

void GlobalRaces::begin_launch(std::vector<Tensor>& tensors) {
    first_mark_ += static_cast<Mark>(records_.size());
    records_.clear();

    has_scalar_writes_ = false;
    if (first_mark_ < kMostMarks) return;
    first_mark_ = 1;
    recent_ = {};
    for (auto& tensor : tensors) tensor.footprints = {};
}

/// The rows of a copy share a record, and so do the accesses of one line of scalar code.
Shadow::Mark GlobalRaces::mark_for(const Use& use) {
    const auto core = running_core->id();
    const auto number = running_core->timeline.issued(use.pipe);
    auto& mark = recent_[(reinterpret_cast<std::uintptr_t>(use.site) + static_cast<std::size_t>(use.touch)) %
                         recent_.size()];
    if (mark >= first_mark_) {
        const auto& known = record(mark);
        if (known.number == number && known.core == core && known.use.site == use.site &&
            known.use.pipe == use.pipe && known.use.touch == use.touch)
            return mark;
    }
    records_.push_back({use, core, number});
    return mark = first_mark_ + static_cast<Mark>(records_.size() - 1);
}

bool GlobalRaces::is_ordered(const Record& earlier, Pipe pipe) {
    const auto other = earlier.use.pipe;
    if (earlier.core != running_core->id())
        return earlier.number <= running_core->knowledge.done(earlier.core, other);
    // The scalar unit has its value before it issues anything more.
    if (other == pipe || (other == Pipe::Scalar && earlier.use.touch == Touch::Read)) return true;
    const auto follows = [&](Pipe waiter) {
        return waiter != other && earlier.number <= running_core->timeline.done(waiter, other);
    };
    // No flag leads to the cube core. A Matmul call reaches it through the pipes that copy.
    return follows(pipe) || (pipe == Pipe::Cube && (follows(Pipe::CopyIn) || follows(Pipe::CopyOut)));
}

void GlobalRaces::check_overtaking(const Use& use, const Record& earlier, const Tensor& tensor) {
    constexpr auto kPipe = Pipe::CopyOut;
    const auto& core = *running_core;
    if (use.pipe != kPipe || earlier.use.pipe != kPipe || earlier.core != core.id() ||
        earlier.number == core.timeline.issued(kPipe) ||
        earlier.number <= core.races.last_ended(kPipe, core.timeline) ||
        !is_unreported("copy-order", use.site))
        return;
    warn({"copy-order",
          text_of(use.call, " writes part of ", tensor.name, " while ", earlier.use.call, " at ", kOtherLine,
                  " may still be writing it: copies on one pipe can overtake each other"),
          "Put PipeBarrier<PIPE_MTE3> between them", use.site, earlier.use.site});
}

void GlobalRaces::check_writers(const Use& use, const Tensor& tensor, std::uint64_t first,
                                std::uint64_t end) const {
    // The data cache writes a whole line back for a scalar write, over any other write to that line.
    const auto slack = use.touch != Touch::Read && has_scalar_writes_ ? kLine - 1 : 0;
    const auto check = [&](Mark mark, std::uint64_t its_first, std::uint64_t its_end) {
        const auto& earlier = record(mark);
        const bool overlaps = its_first < end && first < its_end;
        if (overlaps) check_overtaking(use, earlier, tensor);
        if (is_ordered(earlier, use.pipe)) return;
        if (overlaps || use.pipe == Pipe::Scalar || earlier.use.pipe == Pipe::Scalar)
            report(use, earlier, tensor, overlaps ? std::max(first, its_first) : its_first & ~slack,
                   overlaps);
    };
    const auto from = first & ~slack;
    const auto to = (end + slack) & ~slack;
    tensor.footprints.written.visit(from, to, first_mark_, check);
    if (use.touch != Touch::AtomicWrite) tensor.footprints.updated.visit(from, to, first_mark_, check);
}

void GlobalRaces::access(const Use& use, Tensor& tensor, const void* address, std::uint64_t bytes) {
    // An estimate's indices are all zero, so its accesses meet where real ones would not.
    if (!tensor.writable || bytes == 0 || !global_memory.holds_data) return;
    const auto first = static_cast<std::uint64_t>(static_cast<const char*>(address) - tensor.begin);
    const auto end = first + bytes;
    const bool writes = use.touch != Touch::Read;
    if (is_debugging && writes) [[unlikely]]
        note_write(tensor, first, end);
    has_scalar_writes_ |= writes && use.pipe == Pipe::Scalar;
    auto& [written, updated, read, read_by_cube] = tensor.footprints;

    check_writers(use, tensor, first, end);
    const auto check_reader = [&](Mark mark, std::uint64_t byte, std::uint64_t) {
        if (!is_ordered(record(mark), use.pipe)) report(use, record(mark), tensor, byte, true);
    };
    if (writes) {
        read.visit(first, end, first_mark_, check_reader);
        read_by_cube.visit(first, end, first_mark_, check_reader);
    }

    const Mark mine = mark_for(use);
    if (use.touch == Touch::Write) return written.put(first, end, mine, [](Mark) { return false; });
    // Of two that may share a byte, the one that ran first stays. What comes later and races with the second
    // races with the first as well, since a block runs on to its next barrier before another begins.
    auto& shadow = writes ? updated : use.pipe == Pipe::Cube || running_core->is_cube ? read_by_cube : read;
    shadow.put(first, end, mine, [&, last = Mark{0}, stays = false](Mark mark) mutable {
        if (std::exchange(last, mark) != mark)
            stays = mark >= first_mark_ && !is_ordered(record(mark), use.pipe);
        return stays;
    });
}

void GlobalRaces::report(const Use& use, const Record& earlier, const Tensor& tensor, std::uint64_t byte,
                         bool overlaps) {
    const bool is_own = earlier.core == running_core->id();
    const auto* rule = !overlaps ? "cache-line" : is_own ? "missing-sync" : "core-race";
    if (!is_unreported(rule, use.site)) return;
    const auto other = text_of(earlier.use.call, " at ", kOtherLine,
                               is_own ? "" : text_of(", in ", earlier.core.name(), ","));
    if (!overlaps) {
        return warn(
            {rule,
             text_of(use.call, " writes part of the 64-byte line at byte ", byte, " of ", tensor.name,
                     ", and ", other,
                     " another part. The data cache writes the whole line back, so one's values can be lost"),
             is_own ? "Put PipeBarrier<PIPE_ALL> between the two, or write it all through DataCopyPad"
                    : "Give each core whole lines, or write through DataCopyPad",
             use.site, earlier.use.site});
    }
    const bool both_write = use.touch != Touch::Read && earlier.use.touch != Touch::Read;
    const bool is_atomic = use.touch == Touch::AtomicWrite || earlier.use.touch == Touch::AtomicWrite;
    const bool missed_barrier = earlier.use.pipe == Pipe::Cube && !both_write;
    const bool crosses_kinds = earlier.core.is_cube() != running_core->is_cube;
    warn({rule,
          text_of(use.call, " ", verb_of(use.touch), " byte ", byte, " of ", tensor.name, ", which ", other,
                  " ", verb_of(earlier.use.touch), ": they run on different ", is_own ? "pipes" : "cores",
                  ", and nothing orders them"),
          is_own ? how_to_order(earlier.use.pipe, use.pipe, running_core->is_cube)
          : crosses_kinds
              ? "CrossCoreSetFlag must name the first one's own pipe, which is PIPE_FIX for Fixpipe and "
                "PIPE_MTE3 for a copy out, and CrossCoreWaitFlag must come before the second"
          : both_write && !is_atomic
              ? "Give each core a part of its own, and shorten its last tile; or use SetAtomicAdd"
              : text_of(missed_barrier ? "Wait for the Matmul and put" : "Put",
                        " SyncAll between the two, or split the work into two launches"),
          use.site, earlier.use.site});
}

}  // namespace evokernel_emu
