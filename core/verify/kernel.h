#pragma once

#include "core/backend/toolchain.h"
#include "core/domain/source.h"
#include "core/task/oracle.h"
#include "core/verify/kernel_process.h"

namespace evokernel {

/// A candidate that has passed the static gates, ready to be called at any of its problem's sizes.
class Kernel {
public:
    /// `library` is what `pass_static_gates` gave for the verification's problem, if that is at hand.
    /// Warnings go to `verdict`.
    Kernel(Verification& verification, const Toolchain& toolchain, Oracle& oracle, const Source& source,
           Verdict& verdict, const fs::path& library = {});

    /// A native file has one for all sizes. An operator project's tiling is run, and linked in, for each.
    fs::path library_for(const Problem& call);

    /// As `check_trials`. One process serves for as long as it can, so that a size kept from an earlier call
    /// shows. The rejection of a kernel of parts names the first wrong one.
    KernelProcess::Call check(const Trials& trials, std::string_view kind = "trials");

    /// Ends that process, whose idle threads would disturb a timing.
    void rest() { process_.reset(); }

private:
    Verification& verification_;
    const Toolchain& toolchain_;
    Oracle& oracle_;
    const Source& source_;
    Verdict& verdict_;
    std::map<Sizes, fs::path> libraries_;
    fs::path running_;
    std::optional<KernelProcess> process_;
};

/// Runs every trial in one process, so that state kept between calls shows, and returns the slowest call.
/// The process may have been called before, at other sizes.
/// Throws Rejection, which says how many of the `kind` passed and what was wrong with the first that did not.
KernelProcess::Call check_trials(Verification& verification, KernelProcess& process, const Trials& trials,
                                 std::string_view kind = "trials");

}  // namespace evokernel
