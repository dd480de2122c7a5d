#include "core/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <condition_variable>
#include <mutex>

#include "core/base/error.h"
#include "core/base/work_clock.h"

namespace evokernel {
namespace {

constexpr std::size_t kOutputLimit = 256 << 10;
constexpr std::size_t kLineLimit = 64 << 20;
constexpr int kStopCheckMilliseconds = 20;

thread_local ProcessWitness::Tell witness;

}  // namespace

Process::Process(const Command& command, std::stop_token stop) : stop_(std::move(stop)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw_system_error("open a channel");
    channel_ = Descriptor(ends[0]);
    const Descriptor child_channel(ends[1]);
    Pipe output;
    output_pipe_ = std::move(output.reader);
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    child_ = Child(command, {nothing.get(), output.writer.get(), output.writer.get(), child_channel.get()});
    if (witness) arguments_ = command.arguments;
}

Process::~Process() {
    child_.end();
    if (witness && !arguments_.empty()) witness(arguments_, output_);
}

ProcessWitness::ProcessWitness(Tell tell) { witness = std::move(tell); }

ProcessWitness::~ProcessWitness() { witness = nullptr; }

void Process::send_line(std::string_view line) {
    const auto message = fmt::format("{}\n", line);
    // A child that has gone shows at the next read.
    for (std::string_view left = message; !left.empty();) {
        const auto sent = send(channel_.get(), left.data(), left.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return;
        if (sent > 0) left.remove_prefix(static_cast<std::size_t>(sent));
    }
}

template <class Done>
void Process::pump_until(Seconds limit, Done done) {
    WorkClock clock(session(), limit);
    while (!done()) {
        if (stop_.stop_requested()) throw Cancelled();
        if (clock.has_run_out()) {
            timed_out_ = true;
            child_.end();
            return;
        }
        std::array<pollfd, 2> sources{{{output_pipe_.get(), POLLIN, 0}, {channel_.get(), POLLIN, 0}}};
        poll(sources.data(), sources.size(), output_pipe_ || channel_ ? kStopCheckMilliseconds : 1);
        if (sources[0].revents != 0) drain(output_pipe_, output_, kOutputLimit);
        if (sources[1].revents != 0) drain(channel_, received_, kLineLimit);
    }
}

std::optional<std::string> Process::read_line(Seconds limit) {
    pump_until(limit, [&] { return received_.find('\n') != std::string::npos || !channel_; });
    const auto end = received_.find('\n');
    if (end == std::string::npos) return std::nullopt;
    auto line = received_.substr(0, end);
    received_.erase(0, end + 1);
    return line;
}

std::optional<int> Process::wait(Seconds limit) {
    pump_until(limit, [&] { return session() == 0 || (!output_pipe_ && child_.status()); });
    child_.end();
    return timed_out_ ? std::nullopt : child_.status();
}

void pause_for(Seconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    if (stop.stop_requested()) throw Cancelled();
}

}  // namespace evokernel
