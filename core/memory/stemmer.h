#pragma once

#include <string>
#include <string_view>

namespace evokernel {

/// A word without its ending and its accents, by the Porter stemmer of SQLite's FTS5.
std::string stem_of(std::string_view word);

}  // namespace evokernel
