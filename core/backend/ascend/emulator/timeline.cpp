#include "core/backend/ascend/emulator/timeline.h"

#include <algorithm>

#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/whole_timeline.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostSpans = 256;

void merge(Stamp& into, const Stamp& other) {
    into.time = std::max(into.time, other.time);
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe)
        into.done[pipe] = std::max(into.done[pipe], other.done[pipe]);
}

}  // namespace

void PipeUse::add(const PipeUse& other, double weight) {
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
        busy[pipe] += weight * other.busy[pipe];
        for (std::size_t cause = 0; cause <= kOtherCores; ++cause)
            waited[pipe][cause] += weight * other.waited[pipe][cause];
    }
    for_lone_buffers += weight * other.for_lone_buffers;
    multiplying += weight * other.multiplying;
}

void Timeline::restart(double time, std::vector<Span>* spans) {
    // The counts carry on, so that what an earlier block left in the checkers is all in the past.
    Stamp start;
    for (const auto& pipe : pipes_) merge(start, pipe);
    start.time = time;
    pipes_.fill(start);
    publish_scalar();
    is_cube_apart_ = false;
    arrived_ = scalar_waits_at_issue_ = {};
    use_ = {};
    scalar_waits_ = 0;
    scalar_since_ = time;
    spans_ = spans;
}

void Timeline::issue(Pipe pipe, Site site) {
    work_on_scalar(site, costs::kIssue);
    auto& own = pipes_[index_of(pipe)];
    // A pipe that has nothing to do waits for whatever held up the scalar unit, or else for that unit's work.
    const double held_up =
        scalar_waits_ - std::exchange(scalar_waits_at_issue_[index_of(pipe)], scalar_waits_);
    if (const double idle = now(Pipe::Scalar) - own.time; idle > 0) {
        auto& waited = use_.waited[index_of(pipe)];
        waited[scalar_cause_] += std::min(idle, held_up);
        waited[0] += idle - std::min(idle, held_up);
    }
    const auto scalar_writes = own.done[0];
    merge(own, pipes_[0]);
    own.done[0] = scalar_writes;
    ++own.done[index_of(pipe)];
}

void Timeline::occupy(Pipe pipe, Site site, double cycles, double latency) {
    if (pipe == Pipe::Scalar) return work_on_scalar(site, cycles);
    auto& time = pipes_[index_of(pipe)].time;
    auto& arrived = arrived_[index_of(pipe)];
    const double start = std::max(time, arrived);
    time += cycles;
    arrived = std::max(arrived, time + latency);
    record({pipe, start, arrived, site});
    site_cycles.add(site, arrived - start);
}

Stamp Timeline::end_of(Pipe pipe) const {
    const auto& own = pipes_[index_of(pipe)];
    return {std::max(own.time, arrived_[index_of(pipe)]), own.done, static_cast<std::uint32_t>(pipe)};
}

Stamp Timeline::stamp(Pipe pipe) {
    auto stamp = end_of(pipe);
    merge(stamp, pipes_[0]);
    ++pipes_[0].done[0];
    return stamp;
}

void Timeline::wait(Pipe pipe, const Stamp& stamp, bool is_for_lone_buffer) {
    const double from = std::max(now(pipe), now(Pipe::Scalar));
    if (const double cycles = stamp.time - from; cycles > 0) {
        use_.waited[index_of(pipe)][stamp.cause] += cycles;
        if (whole_timeline.is_wanted) [[unlikely]]
            whole_timeline.add({pipe, from, stamp.time, scalar_site_}, stamp.cause);
        if (is_for_lone_buffer) use_.for_lone_buffers += cycles;
        if (pipe == Pipe::Scalar) {
            end_scalar_span();
            scalar_since_ = stamp.time;
            scalar_waits_ += cycles;
            scalar_cause_ = stamp.cause;
        }
    }
    merge(pipes_[index_of(pipe)], stamp);
}

void Timeline::wait_for_all() {
    for (std::size_t pipe = 1; pipe < kPipes; ++pipe) {
        auto end = end_of(static_cast<Pipe>(pipe));
        if (is_cube_apart_ && pipe == index_of(Pipe::Cube)) end.done = {};
        wait(Pipe::Scalar, end);
    }
    publish_scalar();
}

void Timeline::publish_scalar() {
    for (auto& pipe : pipes_) pipe.done[0] = pipes_[0].done[0];
    ++pipes_[0].done[0];
}

const PipeUse& Timeline::finish() {
    wait_for_all();
    end_scalar_span();
    return use_;
}

void Timeline::end_scalar_span() {
    if (now(Pipe::Scalar) > scalar_since_)
        record({Pipe::Scalar, scalar_since_, now(Pipe::Scalar), scalar_site_});
    scalar_since_ = now(Pipe::Scalar);
}

void Timeline::record(const Span& span) {
    use_.busy[index_of(span.pipe)] += span.end - span.start;
    if (whole_timeline.is_wanted) [[unlikely]]
        whole_timeline.add(span, WholeTimeline::kBusy);
    if (spans_ == nullptr) return;
    if (spans_->size() < kMostSpans) return spans_->push_back(span);
    // The scalar pipe reports only when it stops, so it is let in late, for as long as the others are shown.
    const double shown = (*spans_)[kMostSpans - 1].end;
    if (span.pipe == Pipe::Scalar && span.start < shown && spans_->size() < kMostSpans + 16)
        spans_->push_back({span.pipe, span.start, std::min(span.end, shown), span.site});
}

}  // namespace evokernel_emu
