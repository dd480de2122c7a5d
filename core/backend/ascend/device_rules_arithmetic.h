#pragma once

#include <string_view>
#include <vector>

#include "core/domain/verdict.h"

namespace evokernel {

/// The scalar arithmetic that an AI core lacks, found in unoptimised LLVM IR with line tables. Constants are
/// already folded there, which is the line that the real compiler draws too. `warnings` are clang's, of
/// -Wimplicit-int-float-conversion.
std::vector<Finding> refused_arithmetic(std::string_view ir, std::string_view warnings);

}  // namespace evokernel
