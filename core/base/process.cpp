#include "core/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "core/base/error.h"
#include "core/base/work_clock.h"

namespace evokernel {
namespace {

constexpr std::size_t kOutputLimit = 256 << 10;
constexpr std::size_t kLineLimit = 64 << 20;
constexpr int kStopCheckMilliseconds = 20;

thread_local ProcessWitness::Tell witness;

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// Starts `command` in a session of its own, with `descriptors` as its 1, 2, 3 and so on.
pid_t spawn(const Command& command, const std::vector<int>& descriptors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // Copies above the range being filled, so that one assignment cannot overwrite another's source.
    std::vector<Descriptor> copies;
    const int first_free = static_cast<int>(descriptors.size()) + 1;
    for (const int descriptor : descriptors) {
        if (!copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, first_free))) {
            posix_spawn_file_actions_destroy(&actions);
            throw_system_error("start " + command.arguments.front());
        }
        posix_spawn_file_actions_adddup2(&actions, copies.back().get(), static_cast<int>(copies.size()));
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, first_free);
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

    pid_t id = 0;
    const int failure =
        posix_spawn(&id, command.arguments.front().c_str(), &actions, &attributes,
                    c_strings(command.arguments).data(), c_strings(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure != 0) throw_system_error("start " + command.arguments.front());
    return id;
}

/// Appends what `source` has ready, up to `limit`, and closes it at its end.
void drain(Descriptor& source, std::string& sink, std::size_t limit) {
    std::array<char, 65536> block;
    const auto count = read(source.get(), block.data(), block.size());
    if (count > 0 && sink.size() < limit) sink.append(block.data(), static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) source = Descriptor();
}

}  // namespace

Process::Process(const Command& command, std::stop_token stop) : stop_(std::move(stop)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw_system_error("open a channel");
    channel_ = Descriptor(ends[0]);
    const Descriptor child_channel(ends[1]);
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("open a pipe");
    output_pipe_ = Descriptor(ends[0]);
    const Descriptor child_output(ends[1]);

    std::vector<int> descriptors{child_output.get(), child_output.get(), child_channel.get()};
    descriptors.insert(descriptors.end(), command.descriptors.begin(), command.descriptors.end());
    id_ = spawn(command, descriptors);
    if (witness) arguments_ = command.arguments;
}

Process::Process(Process&& other) noexcept
    : id_(std::exchange(other.id_, 0)),
      status_(other.status_),
      stop_(std::move(other.stop_)),
      channel_(std::move(other.channel_)),
      output_pipe_(std::move(other.output_pipe_)),
      received_(std::move(other.received_)),
      output_(std::move(other.output_)),
      timed_out_(other.timed_out_),
      arguments_(std::move(other.arguments_)) {}

Process::~Process() {
    end_group();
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
    WorkClock clock(id_, limit);
    while (!done()) {
        if (stop_.stop_requested()) throw Cancelled();
        if (clock.has_run_out()) {
            timed_out_ = true;
            end_group();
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
    pump_until(limit, [&] {
        if (id_ == 0) return true;
        // Left unreaped, so that the group's number cannot be reused before end_group.
        siginfo_t child{};
        waitid(P_PID, static_cast<id_t>(id_), &child, WEXITED | WNOHANG | WNOWAIT);
        return child.si_pid != 0 && !output_pipe_;
    });
    end_group();
    if (timed_out_) return std::nullopt;
    return WIFSIGNALED(status_) ? 128 + WTERMSIG(status_) : WEXITSTATUS(status_);
}

void Process::end_group() {
    if (id_ == 0) return;
    kill(-id_, SIGKILL);
    while (waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
}

}  // namespace evokernel
