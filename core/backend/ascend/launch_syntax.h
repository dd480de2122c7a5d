#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/backend/tokens.h"

namespace evokernel {

/// The KERNEL_TYPE_* that the first of `tokens` stands for, if it is `__vector__`, `__cube__` or `__mix__`.
std::string type_qualified(std::span<const Token> tokens);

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
