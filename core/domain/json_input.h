#pragma once

#include <string_view>

#include "core/domain/json.h"

namespace evokernel {

/// Copying or printing a value recurses, so JSON from outside may be nested no deeper.
constexpr int kDeepestJson = 64;

bool is_too_deep(std::string_view json);

/// Parses JSON that we did not write. The value is discarded if it is not JSON, or is nested too deeply.
Json parse_input(std::string_view json);

}  // namespace evokernel
