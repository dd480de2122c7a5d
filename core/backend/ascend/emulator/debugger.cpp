#include "core/backend/ascend/emulator/debugger.h"

#include <unistd.h>

#include <iterator>
#include <map>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

/// One core's run of one block.
struct Visit {
    int launch = 0;
    CoreId core;
    std::uint64_t first_call = 0;
    std::uint64_t last_call = 0;
};

/// Where to pause next.
struct Goal {
    std::uint64_t last_call = 1;
    std::string how;
    std::size_t visit = SIZE_MAX;             ///< the only one that may pause early, if any
    std::map<std::size_t, bool> breakpoints;  ///< by place: whether it holds even in the middle of a line

    bool is_met(std::size_t place, bool begins_line, std::size_t running_visit) const {
        if (visit != SIZE_MAX && visit != running_visit) return false;
        if (how == "call" || (how == "line" && begins_line)) return true;
        const auto found = breakpoints.find(place);
        return found != breakpoints.end() && (begins_line || found->second);
    }
};

/// Some bytes that a call read or wrote at once.
struct Stretch {
    std::uint64_t call = 0;
    std::uint64_t first = 0;
    std::uint64_t bytes = 0;
};

struct Debugger {
    std::uint64_t calls = 0;
    int launches = 0;
    std::vector<Visit> visits;
    std::size_t reported_visits = 0;

    std::size_t watched_region = SIZE_MAX;
    std::uint64_t watched_byte = 0;
    Stretch last_read;  ///< of a core's own memory
    Stretch written;    ///< with the watched byte
    Stretch source;     ///< of that

    evokernel::runner::Listen listen = nullptr;  ///< null in a survey
    std::vector<std::int64_t> lines;             ///< by place
    Goal goal;
} debugger;

Goal next_goal() {
    std::istringstream words(debugger.listen());
    Goal goal;
    std::string word;
    std::string cores;
    if (!(words >> word >> goal.last_call >> goal.how >> cores)) _exit(EXIT_SUCCESS);
    if (cores == "own") goal.visit = core().progress.visit;
    for (std::size_t place = 0; words >> place;) words >> goal.breakpoints[place];
    return goal;
}

}  // namespace

void begin_survey(std::istream& words) {
    is_debugging = true;
    std::int64_t region = -1;
    words >> region >> debugger.watched_byte;
    debugger.watched_region = static_cast<std::size_t>(region);
}

void begin_debugging(std::istream& words, evokernel::runner::Listen listen) {
    is_debugging = true;
    debugger.listen = listen;
    debugger.lines.assign(std::istream_iterator<std::int64_t>(words), {});
}

void report_survey() {
    if (!is_debugging || debugger.listen != nullptr) return;
    for (auto& next = debugger.reported_visits; next < debugger.visits.size(); ++next) {
        const auto& [launch, core, first_call, last_call] = debugger.visits[next];
        report("visit", launch, core.name(), first_call, last_call);
    }
    const auto written = std::exchange(debugger.written, {});
    const auto& source = debugger.source;
    if (written.call == 0) return;
    report("wrote", written.call);
    if (source.call == written.call && source.bytes == written.bytes)
        report("from", source.first + debugger.watched_byte - written.first);
}

void note_launch() { ++debugger.launches; }

void note_local_read(std::uint64_t offset, std::uint64_t bytes) {
    debugger.last_read = {core().progress.last_call, offset, bytes};
}

void note_write(const Tensor& tensor, std::uint64_t first, std::uint64_t end) {
    const auto region = static_cast<std::size_t>(&tensor - global_memory.tensors.data());
    if (region != debugger.watched_region || debugger.watched_byte < first || debugger.watched_byte >= end)
        return;
    debugger.written = {core().progress.last_call, first, end - first};
    debugger.source = debugger.last_read;
}

void count_call(const char* name) {
    const auto number = ++debugger.calls;
    auto& progress = core().progress;
    if (progress.visit == SIZE_MAX) {
        progress.visit = debugger.visits.size();
        debugger.visits.push_back({debugger.launches, core().id(), number});
    }
    debugger.visits[progress.visit].last_call = number;
    const auto previous = std::exchange(progress.last_call, number);
    const auto place = number_of(call_site());
    if (debugger.listen == nullptr) return;

    // A line may make several calls, and a loop may have only one line.
    const auto line = place < debugger.lines.size() ? debugger.lines[place] : 0;
    const bool begins_line = std::exchange(progress.line, line) != line || progress.first_in_line == place;
    if (begins_line) {
        progress.first_in_line = place;
        ++progress.passes[line];
    }
    if (number < debugger.goal.last_call && !debugger.goal.is_met(place, begins_line, progress.visit)) return;
    report("call", number, name, place, previous, progress.passes[line], progress.visit);
    report_core();
    send_line("paused");
    debugger.goal = next_goal();
}

}  // namespace evokernel_emu
