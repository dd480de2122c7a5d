#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

struct SlurmSettings {
    std::vector<std::string> options;  ///< for salloc: the partition, the resources and the time limit
    std::vector<std::string> step_options;
    int jobs = 1;  ///< allocations held at once, each with one device
};

/// A machine or a cluster that verifies for us.
struct Host {
    std::string name;
    std::string ssh;  ///< as ssh is given it; empty for this machine
    std::vector<std::string> ssh_options;
    std::optional<SlurmSettings> slurm;
    std::vector<std::string> container;  ///< a command that runs the rest of its line, keeping standard input
    std::string setup;                   ///< for bash, before anything else
    std::string python;
    std::string folder;                ///< for all that we keep there
    std::vector<std::string> targets;  ///< that come here unless --host says otherwise
    std::vector<std::string> devices;
    bool builds = false;  ///< compiles the worker even where ours would run
    bool allow_no_sandbox = false;

    /// Whether it sees this installation.
    bool is_here() const { return ssh.empty() && !slurm && container.empty() && !builds; }
};

constexpr auto kLocalHost = "local";

/// Among the user's own settings. No workspace can name a host.
fs::path hosts_file();

/// None if there is no file. Throws InputError, with the line, for anything in it that is not understood.
std::vector<Host> read_hosts(const fs::path& file = hosts_file());

/// Those of the user's hosts that are named; kLocalHost is this machine. Throws InputError for any other.
std::vector<Host> hosts_named(const std::vector<std::string>& names);

}  // namespace evokernel
