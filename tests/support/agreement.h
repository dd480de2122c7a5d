#pragma once

#include "core/domain/candidate.h"
#include "tests/support/lab.h"

// Checks the built-in generator's kernels against PyTorch.
namespace evokernel::testing {

std::string source_for(const Problem& problem, const Schedule& schedule);

/// The knobs that nearly every best kernel has, with `changes`.
Schedule tuned_schedule(const Schedule& changes = {});

/// Checks the plain, the tuned, a random and any `others` schedules. What is checked on `cpu` is also checked
/// as CUDA, on the shim. EVOKERNEL_TEST_TARGET keeps to one target.
void expect_agreement(const std::string& task,
                      const std::vector<std::string>& targets = {"cpu", "ascend-emu"},
                      TaskOptions options = {}, const std::vector<Schedule>& others = {});

}  // namespace evokernel::testing
