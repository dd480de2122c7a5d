#pragma once

#include <optional>

#include "core/domain/situation.h"

// A distilled recipe, in words.
namespace evokernel {

/// "For a small convolution, work slice by slice (75%) and unroll (4)".
std::string title_of_steps(const std::string& steps, const Situation& situation);

/// Where it won, and by what log speed-up over `rival`.
std::string text_of_gain(const std::string& task, const std::string& part, const Situation& situation,
                         std::optional<double> gain, std::string_view rival);

/// Whether two recipes make the same of the `usual` steps, but for shares of memory that differ by little.
bool are_nearly_alike(const std::string& usual, const std::string& one, const std::string& other);

}  // namespace evokernel
