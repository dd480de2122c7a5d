#pragma once

#include <string_view>

#include "core/domain/problem.h"

// Sizes in a problem's range that are not listed, and so are in no prompt.
namespace evokernel {

/// Those beside the range's ends, some in each gap between listed values, and those at and beside the numbers
/// that `source` names, since its branches turn there. Together they cost a few calls at the greatest sizes.
std::vector<Sizes> unseen_sizes(const Problem& problem, std::string_view source);

/// A few from anywhere in the range, which no candidate can predict. Where nothing varies, one that is empty.
std::vector<Sizes> fresh_sizes(const Problem& problem);

}  // namespace evokernel
