#pragma once

#include <string_view>

#include "core/domain/problem.h"

// Sizes that each call chooses. Here `Sizes` holds one call's value of each of them.
namespace evokernel {

/// Reads "tokens=1,128,8192", or "tokens=1:8,128" with a weight, into `varying`, in place of an earlier size
/// of that name. Throws InputError.
void add_varying(std::string_view setting, std::vector<VaryingSize>& varying);

/// Every combination of the listed values, the greatest last. With no varying size there is one, and it is
/// empty.
std::vector<Sizes> listed_sizes(const std::vector<VaryingSize>& varying);

/// The share that each of those has in a mean.
std::vector<double> listed_weights(const std::vector<VaryingSize>& varying);

/// As `add_varying` reads it.
std::string format_varying(const VaryingSize& size);

/// The problem as one call sees it: with that call's shapes and `sizes`, and no graph.
Problem at_sizes(const Problem& problem, const Sizes& sizes);

/// The values of the varying sizes in a problem that `at_sizes` made, or else the greatest.
Sizes call_sizes(const Problem& problem);

/// The value of one of a tensor's formulas. Throws InputError if it is no formula over `sizes`.
std::int64_t evaluate_formula(std::string_view formula, const Sizes& sizes);

/// "batch=2, tokens=7".
std::string format_sizes(const Sizes& sizes);

/// "[tokens, 4096]".
std::string format_extents(const TensorSpec& tensor);

}  // namespace evokernel
