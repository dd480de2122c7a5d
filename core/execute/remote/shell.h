#pragma once

#include <mutex>

#include "core/base/error.h"
#include "core/execute/programs.h"
#include "core/execute/remote/hosts.h"

namespace evokernel {

/// A connection, a node or a job has gone. What it was doing can be done again.
class Lost : public EnvironmentError {
public:
    using EnvironmentError::EnvironmentError;
};

/// Runs programs where a host is logged in to: on this machine, or over one shared SSH connection. Any thread
/// may use it.
class Shell {
public:
    using Arguments = std::vector<std::string>;

    Shell(Host host, std::stop_token stop) : host_(std::move(host)), stop_(std::move(stop)) {}

    const Host& host() const { return host_; }

    /// The program's standard input and output are the process's channel. Throws Lost.
    Process start(const Arguments& arguments);

    /// For a brief command, which is run even after a stop.
    Printed run(const Arguments& arguments);

private:
    Arguments ssh(const Arguments& options, const Arguments& remote) const;
    bool is_connected() const;
    void connect();
    Arguments wrapped(const Arguments& arguments);

    Host host_;
    std::stop_token stop_;
    std::mutex mutex_;
    std::optional<TemporaryFolder> sockets_;
    Arguments control_;  ///< names our own connection; empty while the user's is used
    std::optional<Process> master_;
};

/// The next line that starts with `mark`, past whatever a login prints. Throws Lost, with what the process
/// has said, if it ends or is silent for `limit`.
std::string next_marked_line(Process& process, std::string_view mark, Seconds limit);

}  // namespace evokernel
