#pragma once

#include "core/task/trials.h"

namespace evokernel {

/// What each argument of `trial` holds where its axes line up with those of one element of `output`.
std::vector<std::string> inputs_behind(const Trial& trial, const TensorSpec& output, const Shape& index);

}  // namespace evokernel
