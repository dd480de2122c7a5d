#include <algorithm>
#include <bit>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/debugger.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostRaised = 64;

Events& events_on(Route route) { return core().events[index_of(route.producer)][index_of(route.consumer)]; }

bool is_on_this_core(Route route) {
    const auto is_here = [](Pipe pipe) { return core().is_cube ? pipe != Pipe::Vector : pipe <= Pipe::Cube; };
    return is_here(route.producer) && is_here(route.consumer);
}

auto find_raised(const char* call, Events& events, int event) {
    note_call(call);
    if (event < 0 || event >= Events::kCount) {
        fault("flag", text_of(call, " was given event ", event, ", and there are only 0 to 7"),
              "Take the number from FetchEventID");
    }
    core().timeline.work_on_scalar(call_site(), costs::kIssue);
    return std::ranges::find(events.raised, event, &Events::Flag::event);
}

}  // namespace

void set_flag(Route route, int event) {
    if (!is_on_this_core(route)) return;
    auto& events = events_on(route);
    if (const auto earlier = find_raised("SetFlag", events, event); earlier != events.raised.end()) {
        warn({.rule = "flag",
              .problem = text_of("SetFlag sets event ", event, " again, after ", kOtherLine,
                                 ", which can hang a core"),
              .remedy = "Call WaitFlag between the two, or take a second event from AllocEventID",
              .other = earlier->site});
    }
    if (events.raised.size() > kMostRaised)
        fault("deadlock", "SetFlag would hang: its flags are never waited for",
              "Pair each SetFlag with a WaitFlag");
    events.raised.push_back({event, core().timeline.stamp(route.producer), call_site()});
}

void wait_flag(Route route, int event) {
    if (!is_on_this_core(route)) return;
    auto& events = events_on(route);
    const auto flag = find_raised("WaitFlag", events, event);
    if (flag == events.raised.end()) {
        fault("deadlock", text_of("WaitFlag would hang: event ", event, " was not set"),
              "Call the matching SetFlag first");
    }
    core().timeline.wait(route.consumer, flag->stamp);
    events.raised.erase(flag);
}

int8_t unused_event(Route route, bool claims) {
    auto& claimed = events_on(route).claimed;
    const int event = std::countr_one(claimed);
    if (event == Events::kCount)
        fault("flag", "all 8 events between two pipes are taken", "Call ReleaseEventID");
    if (claims) claimed |= 1U << event;
    return static_cast<int8_t>(event);
}

void release_event(Route route, int event) { events_on(route).claimed &= ~(1U << (event & 7)); }

void wait_for_all_pipes() {
    note_call("PipeBarrier");
    core().timeline.wait_for_all();
}

void order_pipe(Pipe pipe) {
    note_call("PipeBarrier");
    core().races.order(pipe, core().timeline);
}

void check_flags_at_exit() {
    for (const auto& from_one_pipe : core().events) {
        for (const auto& events : from_one_pipe) {
            for (const auto& flag : events.raised) {
                warn(
                    {"flag",
                     text_of("event ", flag.event, " is still set when the kernel ends, and upsets the next"),
                     "Pair each SetFlag with a WaitFlag", flag.site});
            }
        }
    }
}

}  // namespace evokernel_emu
