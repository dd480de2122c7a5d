#pragma once

#include <optional>

#include "core/domain/candidate.h"
#include "core/domain/situation.h"

// A distilled recipe's name, and what it says.
namespace evokernel {

/// The name of the recipe that has this `content`, on an emulator or on its device.
std::string recipe_id(const std::string& target, const std::string& content);

/// That of the recipe which gave a body, or which it gives.
std::string recipe_id(const std::string& target, const Body& body);

/// "unroll by 4 and do not fuse loops". A `without` must have a line of its own.
std::string steps_in_words(const std::string& steps);

/// Where it won, and by what log speed-up over `rival`.
std::string text_of_gain(const std::string& task, const std::string& part, const Situation& situation,
                         std::optional<double> gain, std::string_view rival);

/// Whether two recipes make the same of the `usual` steps, but for shares of memory that differ by little.
bool are_nearly_alike(const std::string& usual, const std::string& one, const std::string& other);

}  // namespace evokernel
