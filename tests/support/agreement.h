#pragma once

#include "core/compiler/compiler.h"
#include "tests/support/lab.h"

// Checks the built-in generator's kernels against PyTorch.
namespace evokernel::testing {

std::string source_for(const Problem& problem, const Schedule& schedule);

/// The steps that nearly every best kernel has, and `more`.
Schedule tuned_schedule(std::string_view more = "");

/// That of the target, which for "cuda" is as `cuda_compiler_for` has it.
compiler::Compiler compiler_on(const std::string& target, const Problem& problem);

/// Runs each level's checker, and sees that the spelled-out schedule gives the same tiles.
void expect_sound(const compiler::Compiler& compiler, const Schedule& schedule);

/// Also checks the kernel against PyTorch. `problem` is for `cpu` if the target is "cuda".
void expect_right(const std::string& target, const Problem& problem, const Schedule& schedule);

/// Checks the plain, the tuned, a random and any `others` schedules. What is checked on `cpu` is also checked
/// as CUDA, on the shim. EVOKERNEL_TEST_TARGET keeps to one target.
void expect_agreement(const std::string& task,
                      const std::vector<std::string>& targets = {"cpu", "ascend-emu"},
                      TaskOptions options = {}, const std::vector<Schedule>& others = {});

}  // namespace evokernel::testing
