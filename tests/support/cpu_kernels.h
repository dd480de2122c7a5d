#pragma once

#include "tests/support/lab.h"

namespace evokernel::testing {

/// A kernel whose body sees `x`, `y` and their length `n`.
std::string kernel(std::string_view body, std::string_view before = "");

/// Why the strict check fails it.
std::string wrongness(const Problem& problem, const std::string& source);

/// The paper's check lets it through, and the strict one says why it is wrong.
void expect_only_strict_rejects(const Problem& problem, const std::string& source, const std::string& reason);

}  // namespace evokernel::testing
