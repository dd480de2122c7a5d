#include "core/backend/ascend/emulator/timeline.h"

#include <algorithm>

#include "core/backend/ascend/emulator/costs.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostSpans = 256;

void merge(Stamp& into, const Stamp& other) {
    into.time = std::max(into.time, other.time);
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe)
        into.done[pipe] = std::max(into.done[pipe], other.done[pipe]);
}

}  // namespace

void Timeline::restart(double time, std::vector<Span>* spans) {
    // The counts carry on, so that what an earlier block left in the checkers is all in the past.
    Stamp start;
    for (const auto& pipe : pipes_) merge(start, pipe);
    start.time = time;
    pipes_.fill(start);
    publish_scalar();
    is_cube_apart_ = false;
    busy_ = {};
    scalar_since_ = time;
    spans_ = spans;
}

void Timeline::issue(Pipe pipe, Site site) {
    work_on_scalar(site, costs::kIssue);
    auto& own = pipes_[index_of(pipe)];
    const auto scalar_writes = own.done[0];
    merge(own, pipes_[0]);
    own.done[0] = scalar_writes;
    ++own.done[index_of(pipe)];
}

void Timeline::occupy(Pipe pipe, Site site, double cycles) {
    if (pipe == Pipe::Scalar) return work_on_scalar(site, cycles);
    auto& time = pipes_[index_of(pipe)].time;
    record({pipe, time, time + cycles, site});
    time += cycles;
    site_cycles.add(site, cycles);
}

Stamp Timeline::stamp(Pipe pipe) {
    auto stamp = pipes_[index_of(pipe)];
    merge(stamp, pipes_[0]);
    ++pipes_[0].done[0];
    return stamp;
}

void Timeline::wait(Pipe pipe, const Stamp& stamp) {
    if (pipe == Pipe::Scalar && stamp.time > now(pipe)) {
        end_scalar_span();
        scalar_since_ = stamp.time;
    }
    merge(pipes_[index_of(pipe)], stamp);
}

void Timeline::wait_for_all() {
    for (const auto& pipe : pipes_) {
        const bool is_apart = is_cube_apart_ && &pipe == &pipes_[index_of(Pipe::Cube)];
        wait(Pipe::Scalar, is_apart ? Stamp{pipe.time} : pipe);
    }
    publish_scalar();
}

void Timeline::publish_scalar() {
    for (auto& pipe : pipes_) pipe.done[0] = pipes_[0].done[0];
    ++pipes_[0].done[0];
}

PerPipe<std::uint32_t> Timeline::ended() const {
    auto done = pipes_[0].done;
    --done[0];
    return done;
}

PerPipe<double> Timeline::finish() {
    wait_for_all();
    end_scalar_span();
    return busy_;
}

void Timeline::end_scalar_span() {
    if (now(Pipe::Scalar) > scalar_since_)
        record({Pipe::Scalar, scalar_since_, now(Pipe::Scalar), scalar_site_});
    scalar_since_ = now(Pipe::Scalar);
}

void Timeline::record(const Span& span) {
    busy_[index_of(span.pipe)] += span.end - span.start;
    if (spans_ == nullptr) return;
    if (spans_->size() < kMostSpans) return spans_->push_back(span);
    // The scalar pipe reports only when it stops, so it is let in late, for as long as the others are shown.
    const double shown = (*spans_)[kMostSpans - 1].end;
    if (span.pipe == Pipe::Scalar && span.start < shown && spans_->size() < kMostSpans + 16)
        spans_->push_back({span.pipe, span.start, std::min(span.end, shown), span.site});
}

}  // namespace evokernel_emu
