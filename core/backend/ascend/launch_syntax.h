#pragma once

#include <functional>
#include <string>

namespace evokernel {

/// Replaces each `kernel<<<configuration>>>` with what `rewrite` makes of the two.
std::string replace_launches(
    const std::string& source,
    const std::function<std::string(const std::string& kernel, const std::string& configuration)>& rewrite);

/// Turns each `kernel<<<configuration>>>` into a call of the emulator's `launch`. Lines keep their numbers.
std::string rewrite_launches(const std::string& source);

}  // namespace evokernel
