#pragma once

#include "core/verify/verifier.h"

// Gives a kernel that has passed its trials a latency and, if it has a rival, a comparison.
namespace evokernel {

/// From an emulator's slowest call at each of the listed sizes.
void record_modelled(const std::string& cost_model, const std::vector<Trials>& listed,
                     const std::vector<KernelProcess::Call>& calls, const std::optional<Rival>& rival,
                     Verdict& verdict);

/// Times it, side by side with the rival. On a machine that stays busy, the latency is marked as disturbed,
/// and the comparison is undecided. Throws Rejection if a timed call goes wrong.
void record_measured(Verification& verification, const Toolchain& toolchain, Oracle& oracle, Kernel& kernel,
                     const std::vector<Trials>& listed, const std::optional<Rival>& rival, Verdict& verdict);

}  // namespace evokernel
