#include "core/backend/ascend/emulator/signals.h"

#include <deque>
#include <map>
#include <memory>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/launch.h"

// SyncAll, cross-core flags and the signals through global memory. Each carries what its senders know to have
// ended.
namespace evokernel_emu {
namespace {

constexpr int kFlags = 16;
constexpr std::size_t kMostPending = 15;
// SyncAll has flags of its own: one among both kinds, and then one for each count.
constexpr int kAmongBothKinds = kFlags;
constexpr int kAmongOneKind = kFlags + 1;

struct Signal {
    double time = 0;
    Knowledge knowledge;
    Site site = nullptr;
};
using Inbox = std::deque<std::shared_ptr<const Signal>>;

/// A flag's receivers are told once all of its senders have set it.
struct Meeting {
    std::vector<CoreId> senders;
    std::vector<CoreId> receivers;
    std::map<CoreId, std::deque<Signal>> arrived;  ///< no entry is empty
};

struct MeetingKey {
    int mode;
    bool is_from_cubes;
    std::int64_t block;
    int flag;

    auto operator<=>(const MeetingKey&) const = default;
};

std::map<MeetingKey, Meeting> meetings;
std::map<std::pair<CoreId, int>, Inbox> flags;
std::map<std::pair<std::int64_t, int>, Inbox> boxes;

Signal signal_after(Pipe pipe, double latency) {
    auto& running = core();
    auto stamp = running.timeline.stamp(pipe);
    Signal signal{stamp.time + latency, running.knowledge, call_site()};
    signal.knowledge.learn(running.id(), stamp.done);
    return signal;
}

/// Returns whether that has completed a round.
bool arrive(Meeting& meeting, int flag, Signal signal) {
    meeting.arrived[core().id()].push_back(std::move(signal));
    if (meeting.arrived.size() < meeting.senders.size()) return false;
    const auto joint = std::make_shared<Signal>();
    for (auto& [sender, signals] : meeting.arrived) {
        joint->time = std::max(joint->time, signals.front().time);
        joint->knowledge.learn(signals.front().knowledge);
        joint->site = signals.front().site;
        signals.pop_front();
    }
    std::erase_if(meeting.arrived, [](const auto& entry) { return entry.second.empty(); });
    for (const auto receiver : meeting.receivers) flags[{receiver, flag}].push_back(joint);
    return true;
}

void receive(Inbox& inbox, const std::function<Finding()>& why_not) {
    pause_until([&] { return !inbox.empty(); }, why_not);
    auto& running = core();
    running.timeline.wait(Pipe::Scalar, {inbox.front()->time, {}, kOtherCores});
    running.knowledge.learn(inbox.front()->knowledge);
    inbox.pop_front();
}

}  // namespace

void check_signals_at_exit() {
    for (const auto& [place, inbox] : flags) {
        if (inbox.empty() || place.second >= kFlags) continue;
        if (inbox.size() > kMostPending)
            fault({"flag",
                   text_of("cross-core flag ", place.second, " is set ", inbox.size(),
                           " times with no wait, which overflows its counter"),
                   "Pair each CrossCoreSetFlag with a CrossCoreWaitFlag", inbox.front()->site});
        warn({"flag", text_of("cross-core flag ", place.second, " is still set when the kernel ends"),
              "Pair each CrossCoreSetFlag with a CrossCoreWaitFlag", inbox.front()->site});
    }
}

void report_signals() {
    for (const auto& [place, inbox] : flags) {
        if (place.first != core().id() || place.second >= kFlags) continue;
        for (const auto& signal : inbox)
            report("flag", text_of("cross-core flag ", place.second), offsets_of(signal->site));
    }
}

void forget_signals() {
    meetings.clear();
    flags.clear();
    boxes.clear();
}

void wait_for_cores(int count, bool of_both_kinds) {
    note_call("SyncAll");
    require_all_at_once("SyncAll", count);
    const bool is_cube = core().is_cube;
    const int flag = of_both_kinds ? kAmongBothKinds : kAmongOneKind + count;
    auto& meeting = meetings[{0, is_cube && !of_both_kinds, -1, flag}];
    if (meeting.senders.empty()) {
        meeting.receivers = running_cores(is_cube);
        if (of_both_kinds) std::ranges::copy(running_cores(!is_cube), std::back_inserter(meeting.receivers));
        meeting.senders = meeting.receivers;
        std::erase_if(meeting.senders, [&](CoreId each) { return count != 0 && each.block() >= count; });
    }
    wait_for_all_pipes();
    if ((count == 0 || core().block < count) &&
        arrive(meeting, flag, signal_after(Pipe::CopyOut, costs::kSyncAll)))
        global_memory.synchronise();
    receive(flags[{core().id(), flag}], [&, site = call_site()] {
        return Finding{"deadlock",
                       text_of("SyncAll would hang: only ", meeting.arrived.size(), " of ",
                               meeting.senders.size(), " blocks reach it"),
                       "Let every block call it, even those that have no work", site};
    });
    if (count == 0 && (of_both_kinds || running_cores(!is_cube, 0).empty())) end_phase();
}

void set_cross_core_flag(int mode, Pipe pipe, int flag) {
    note_call("CrossCoreSetFlag");
    if (mode > 2)
        fault("flag", text_of("CrossCoreSetFlag is given the mode ", mode),
              "Atlas A2 has the modes 0, 1 and 2");
    if (is_declared_unmixed()) {
        fault("flag", "CrossCoreSetFlag reaches no other core in a kernel of one kind of core",
              "Declare a mixed type, such as KERNEL_TYPE_MIX_AIC_1_2 or KERNEL_TYPE_MIX_AIV_1_0");
    }
    const bool is_cube = core().is_cube;
    if (mode == 1 && is_cube) return;
    if (mode == 0) require_all_at_once("CrossCoreSetFlag<0>", 0);
    flag %= kFlags;
    const auto block = mode == 0 ? -1 : running_block();
    auto& meeting = meetings[{mode, is_cube, block, flag}];
    if (meeting.senders.empty()) {
        meeting.senders = running_cores(is_cube, block);
        meeting.receivers = running_cores(mode == 2 ? !is_cube : is_cube, block);
    }
    core().timeline.work_on_scalar(call_site(), costs::kIssue);
    arrive(meeting, flag, signal_after(pipe, costs::kCrossCoreFlag));
}

void wait_cross_core_flag(int flag) {
    note_call("CrossCoreWaitFlag");
    flag %= kFlags;
    auto& inbox = flags[{core().id(), flag}];
    if (inbox.size() > kMostPending && inbox[kMostPending]->time < core().timeline.now(Pipe::Scalar)) {
        warn("flag",
             text_of("cross-core flag ", flag, " has been set over ", kMostPending,
                     " times ahead of this wait, which overflows its counter"),
             "Make the sender wait for a flag in return");
    }
    receive(inbox, [flag, site = call_site()] {
        return Finding{"deadlock",
                       text_of("CrossCoreWaitFlag would hang: flag ", flag,
                               " is not set by all the cores that must set it"),
                       "Only the mode 2 signals between cube and vector cores. In it, both vector cores must "
                       "set a flag that the cube core waits for, even one that has no work",
                       site};
    });
}

void post_signal(int64_t box, int event) {
    wait_for_all_pipes();
    boxes[{box, event}].push_back(std::make_shared<Signal>(signal_after(Pipe::CopyOut, costs::kSyncAll)));
}

void take_signal(const char* call, int64_t box, int event) {
    if (!global_memory.holds_data) return;  // an estimate does not run most of the senders
    receive(boxes[{box, event}], [=, site = call_site()] {
        return Finding{"deadlock", text_of(call, " would hang: no running block sends its signal"),
                       "Send each signal as often as it is waited for", site};
    });
}

}  // namespace evokernel_emu
