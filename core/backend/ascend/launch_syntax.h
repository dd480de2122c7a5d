#pragma once

#include <functional>
#include <string>

namespace evokernel {

/// Replaces each `kernel<<<configuration>>>` with what `rewrite` makes of the two.
std::string replace_launches(
    const std::string& source,
    const std::function<std::string(const std::string& kernel, const std::string& configuration)>& rewrite);

/// Starts each kernel that has a `__kfc_workspace__` parameter with what `statement` makes of its name.
std::string open_marked_kernels(const std::string& source,
                                const std::function<std::string(const std::string& name)>& statement);

/// Turns each `kernel<<<configuration>>>` into a call of the emulator's `launch`, and does for a
/// `__kfc_workspace__` what the real compiler's entry code does. Lines keep their numbers.
std::string rewrite_launches(const std::string& source);

}  // namespace evokernel
