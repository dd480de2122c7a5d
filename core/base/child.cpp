#include "core/base/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/base/error.h"

namespace evokernel {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// Starts `command` with `descriptors` in place of its 0, 1, 2 and so on. It has no others, bar our standard
/// streams.
pid_t spawn(const Command& command, const std::vector<int>& descriptors, int flags) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // Copies above the range being filled, so that one assignment cannot overwrite another's source.
    std::vector<Descriptor> copies;
    const int first_free = std::max(static_cast<int>(descriptors.size()), STDERR_FILENO + 1);
    for (const int descriptor : descriptors) {
        if (!copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, first_free))) {
            posix_spawn_file_actions_destroy(&actions);
            throw_system_error("start " + command.arguments.front());
        }
        posix_spawn_file_actions_adddup2(&actions, copies.back().get(), static_cast<int>(copies.size()) - 1);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, first_free);
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, static_cast<short>(flags | POSIX_SPAWN_SETSIGMASK));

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

std::optional<int> ending_of(pid_t id, int options) {
    siginfo_t ending{};
    while (waitid(P_PID, static_cast<id_t>(id), &ending, WEXITED | options) < 0 && errno == EINTR) {
    }
    if (ending.si_pid == 0) return std::nullopt;
    return ending.si_status + (ending.si_code == CLD_EXITED ? 0 : 128);
}

}  // namespace

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("open a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
}

void drain(Descriptor& source, std::string& sink, std::size_t limit) {
    std::array<char, 65536> block;
    const auto count = read(source.get(), block.data(), block.size());
    if (count > 0 && sink.size() < limit) sink.append(block.data(), static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) source = Descriptor();
}

Child::Child(const Command& command, std::vector<int> streams) {
    streams.insert(streams.end(), command.descriptors.begin(), command.descriptors.end());
    id_ = spawn(command, streams, POSIX_SPAWN_SETSID);
}

Child& Child::operator=(Child&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(last_status_, other.last_status_);
    return *this;
}

// It is left unreaped, so that the group's number cannot be reused before `end`.
std::optional<int> Child::status() const {
    return id_ == 0 ? last_status_ : ending_of(id_, WNOHANG | WNOWAIT);
}

void Child::end() {
    if (id_ == 0) return;
    kill(-id_, SIGKILL);
    last_status_ = ending_of(std::exchange(id_, 0), 0).value_or(0);
}

int run_on_terminal(const Command& command) { return ending_of(spawn(command, {}, 0), 0).value_or(0); }

}  // namespace evokernel
