#pragma once

#include "core/execute/remote/hosts.h"
#include "core/worker/checkup.h"

namespace evokernel {

/// No targets means all of this machine's, and those that each host lists. No hosts means this machine and
/// all.
struct DoctorOptions {
    std::vector<std::string> targets;
    std::vector<std::string> hosts;
    bool allow_no_sandbox = false;

    /// If set, it goes on with each real device that has passed, and tells what it finds.
    std::function<void(const Host&, const std::string& target,
                       const std::function<void(const Checkup&)>& tell)>
        go_on;
};

struct Diagnosis {
    std::vector<Checkup> checkups;
    fs::path transcript;  ///< every command, with its output

    /// What is missing counts as a failure only for a target that was asked for, or that a host lists.
    bool is_well() const { return std::ranges::count(checkups, Health::Failed, &Checkup::health) == 0; }
};

/// Reaches each host as a run would, and has it build, run and profile one small Add. `tell` hears of each
/// checkup as it is made. Throws InputError for an unknown host or unsound settings.
Diagnosis examine(const DoctorOptions& options, const std::function<void(const Checkup&)>& tell,
                  const std::stop_token& stop);

}  // namespace evokernel
