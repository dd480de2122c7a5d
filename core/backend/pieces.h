#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

/// A kernel of parts, as units that are compiled apart and together mean what its file does.
struct Pieces {
    /// Each part with the helpers that concern it, and then `run` with them all. None depends on where its
    /// text stands in the file: every section's lines are numbered from 1, under a name of its own.
    std::vector<std::string> units;
    std::map<std::string, int> first_lines;  ///< in the file, by those names
    std::string opening;  ///< the headers with which every unit starts, which are worth compiling once

    /// Nothing for a single part or hundreds, or where one section might bear on another's meaning.
    static std::optional<Pieces> of(std::string_view source);
};

}  // namespace evokernel
