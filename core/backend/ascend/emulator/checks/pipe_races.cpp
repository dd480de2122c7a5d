#include "core/backend/ascend/emulator/checks/pipe_races.h"

#include <algorithm>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/checks/ordering.h"
#include "core/backend/ascend/emulator/costs.h"

namespace evokernel_emu {
namespace {

constexpr auto kByPointer = "a raw pointer";

std::uint32_t latest(const std::vector<std::uint32_t>& numbers, Blocks blocks) {
    std::uint32_t most = 0;
    for (auto block = blocks.first; block < blocks.end; ++block) most = std::max(most, numbers[block]);
    return most;
}

}  // namespace

PipeRaces::PipeRaces(bool is_cube, std::size_t bytes)
    : is_cube_(is_cube), watched_(is_cube ? std::span<const Pipe>(kCubePipes) : kVectorPipes) {
    marks_[index_of(Pipe::Scalar)].written.resize(kUnifiedBufferBlocks);
    for (const Pipe pipe : watched_) {
        marks_[index_of(pipe)].written.resize(bytes / kBlockBytes);
        marks_[index_of(pipe)].read.resize(bytes / kBlockBytes);
    }
}

void PipeRaces::begin(const Operation& operation, const Timeline& timeline) {
    const auto pipe = operation.pipe();
    auto& recent = marks_[index_of(pipe)].recent;
    const auto number = timeline.issued(pipe);
    recent[number % recent.size()] = {number, operation.call(), operation.site(), timeline.now(pipe)};
}

void PipeRaces::access(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline) {
    // For a vector core, the cube pipe is its Matmul, which orders itself.
    if ((pipe == Pipe::Cube && !is_cube_) || pipe == Pipe::Scalar) return;
    check(access, pipe, blocks, timeline);
    if (pipe == Pipe::CopyIn && access.writes) check_own_writes(access, pipe, blocks, timeline);
    if (last_raw_write_ > timeline.done(pipe, Pipe::Scalar)) check_raw_writes(access, pipe, blocks, timeline);
    auto& numbers = access.writes ? marks_[index_of(pipe)].written : marks_[index_of(pipe)].read;
    std::fill(&numbers[blocks.first], numbers.data() + blocks.end, timeline.issued(pipe));
}

void PipeRaces::access_by_pointer(Site site, bool writes, Blocks blocks, const Timeline& timeline) {
    check({kByPointer, "target", site, writes}, Pipe::Scalar, blocks, timeline);
    for (auto block = blocks.first; writes && block < blocks.end; ++block) {
        if (is_set_in_order_[block]) continue;
        marks_[index_of(Pipe::Scalar)].written[block] = last_raw_write_ = timeline.issued(Pipe::Scalar);
        raw_writers_[block] = site;
    }
}

void PipeRaces::expose(Blocks blocks) {
    std::fill(&is_set_in_order_[blocks.first], is_set_in_order_.data() + blocks.end, false);
}

void PipeRaces::check(const Access& access, Pipe pipe, Blocks blocks, const Timeline& timeline) const {
    for (const Pipe other : watched_) {
        const auto done = timeline.done(pipe, other);
        if (done == timeline.issued(other)) continue;
        const auto& marks = marks_[index_of(other)];
        if (const auto writer = latest(marks.written, blocks); writer > done)
            report(access, pipe, other, record_of(other, writer), true, timeline);
        else if (const auto reader = access.writes ? latest(marks.read, blocks) : 0; reader > done)
            report(access, pipe, other, record_of(other, reader), false, timeline);
    }
}

std::uint32_t PipeRaces::last_ended(Pipe pipe, const Timeline& timeline) const {
    // Once another pipe has waited for a write, what that pipe signals back comes after it.
    auto ended = std::max(marks_[index_of(pipe)].ordered, timeline.done(Pipe::Scalar, pipe));
    for (const Pipe other : watched_) ended = std::max(ended, other == pipe ? 0 : timeline.done(other, pipe));
    return ended;
}

void PipeRaces::check_own_writes(const Access& access, Pipe pipe, Blocks blocks,
                                 const Timeline& timeline) const {
    const auto ended = last_ended(pipe, timeline);
    if (ended + 1 >= timeline.issued(pipe)) return;
    const auto writer = latest(marks_[index_of(pipe)].written, blocks);
    const bool is_cube = pipe == Pipe::Cube;
    const auto* rule = is_cube ? "missing-sync" : "copy-order";
    if (writer <= ended || writer == timeline.issued(pipe) || !is_unreported(rule, access.site)) return;
    const auto earlier = record_of(pipe, writer);
    warn({rule,
          text_of(access.call, " writes its ", access.operand, " while ", earlier.call, " at ", kOtherLine,
                  " may still be writing it: ",
                  is_cube ? "a product of under ten fractals overtakes the one before"
                          : "copies on one pipe can overtake each other"),
          text_of("Put PipeBarrier<", is_cube ? "PIPE_M" : "PIPE_MTE2", "> between them"), access.site,
          earlier.site});
}

void PipeRaces::check_raw_writes(const Access& access, Pipe pipe, Blocks blocks,
                                 const Timeline& timeline) const {
    for (auto block = blocks.first; block < blocks.end; ++block) {
        if (marks_[index_of(Pipe::Scalar)].written[block] <= timeline.done(pipe, Pipe::Scalar)) continue;
        return report(access, pipe, Pipe::Scalar, {.call = kByPointer, .site = raw_writers_[block]}, true,
                      timeline);
    }
}

PipeRaces::Record PipeRaces::record_of(Pipe pipe, std::uint32_t number) const {
    const auto& recent = marks_[index_of(pipe)].recent;
    const auto& record = recent[number % recent.size()];
    return record.number == number ? record : Record{.call = "a call"};
}

void PipeRaces::report(const Access& access, Pipe pipe, Pipe other, const Record& earlier, bool other_writes,
                       const Timeline& timeline) const {
    // The race is lost for certain if a read begins before the first byte that it wants can be there.
    const double first_byte = earlier.start + (other == Pipe::CopyIn ? chip.costs.copy_latency : 0);
    const double first_read = timeline.now(pipe) + (pipe == Pipe::CopyOut ? costs::kCopyOutLatency : 0);
    // A raw pointer's accesses take no modelled time, so nothing is certain of them.
    const bool is_raw = pipe == Pipe::Scalar || other == Pipe::Scalar;
    const bool is_lost =
        !is_raw && other_writes && !access.writes && earlier.site != nullptr && first_read < first_byte;
    if (!is_lost && !is_unreported("missing-sync", access.site)) return;

    const Finding finding{
        "missing-sync",
        text_of(access.call, access.writes ? " writes its " : " reads its ", access.operand,
                is_lost ? " before " : " while ", earlier.call, " at ", kOtherLine,
                is_lost        ? " has written it"
                : other_writes ? " may still be writing it"
                               : " may still be reading it",
                ": they run on different pipes, and nothing orders them"),
        how_to_order(other, pipe, is_cube_) +
            (is_raw ? ", or use GetValue and SetValue" : ", or pass the tensor through a TQue"),
        access.site, earlier.site};
    if (is_lost) fault(finding);
    warn(finding);
}

}  // namespace evokernel_emu
