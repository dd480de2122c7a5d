#include "core/execute/remote/shell.h"

#include <algorithm>

#include "core/base/text.h"

namespace evokernel {
namespace {

using Arguments = Shell::Arguments;

constexpr Seconds kConnectingLimit{120};
constexpr Seconds kBriefLimit{20};
constexpr std::size_t kLastWordsBytes = 1500;

Process start_talking(Arguments arguments, const std::stop_token& stop) {
    auto command = trusted_command(std::move(arguments));
    command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", R"(exec "$@" <&3 >&3 3>&-)", "sh"});
    return {command, stop};
}

}  // namespace

/// The user's options come first, and so prevail. Host keys are checked as the user's own settings say.
Arguments Shell::ssh(const Arguments& options, const Arguments& remote) const {
    Arguments arguments{"ssh", "-T"};
    std::ranges::copy(host_.ssh_options, std::back_inserter(arguments));
    for (const auto* setting :
         {"BatchMode=yes", "ConnectTimeout=30", "ServerAliveInterval=15", "ServerAliveCountMax=4",
          "ClearAllForwardings=yes", "RemoteCommand=none", "ControlPersist=no"})
        arguments.insert(arguments.end(), {"-o", setting});
    std::ranges::copy(control_, std::back_inserter(arguments));
    std::ranges::copy(options, std::back_inserter(arguments));
    arguments.insert(arguments.end(), {"--", host_.ssh});
    if (!remote.empty()) arguments.push_back(shell_line(remote));
    return arguments;
}

bool Shell::is_connected() const {
    return run_to_end(trusted_command(ssh({"-O", "check"}, {})), kBriefLimit, stop_).succeeded();
}

/// A connection that the user has opened, perhaps with a password, is used if there is one. Ours lasts as
/// long as its input, and so never outlives this program.
void Shell::connect() {
    if (is_connected()) return;
    master_.reset();
    sockets_.emplace("/tmp");  // a socket's path must be short
    control_ = {"-S", sockets_->path() / "ssh"};
    auto master =
        start_talking(ssh({"-o", "ControlMaster=yes"}, {"sh", "-c", "echo connected; exec cat"}), stop_);
    next_marked_line(master, "connected", kConnectingLimit);
    master_.emplace(std::move(master));
}

Arguments Shell::wrapped(const Arguments& arguments) {
    const std::scoped_lock lock(mutex_);
    return host_.ssh.empty() ? arguments : ssh({"-o", "ControlMaster=no"}, arguments);
}

Process Shell::start(const Arguments& arguments) {
    if (const std::scoped_lock lock(mutex_); !host_.ssh.empty()) connect();
    return start_talking(wrapped(arguments), stop_);
}

Printed Shell::run(const Arguments& arguments) {
    return run_to_end(trusted_command(wrapped(arguments)), kBriefLimit, {});
}

std::string next_marked_line(Process& process, std::string_view mark, Seconds limit) {
    while (const auto line = process.read_line(limit)) {
        if (const auto start = line->find(mark); start != std::string::npos) return line->substr(start);
    }
    if (process.timed_out()) throw Lost("it was silent for {:.0f} s", limit.count());
    const auto status = process.wait(Seconds(2));
    const auto said = trim(process.output());
    if (said.empty()) throw Lost("it ended with status {}", status.value_or(-1));
    throw Lost("{}", said.substr(said.size() - std::min(said.size(), kLastWordsBytes)));
}

}  // namespace evokernel
