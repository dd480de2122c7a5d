#pragma once

#include <string>
#include <string_view>
#include <vector>

// A kernel of parts ends with its helpers, and includes itself to read them first. Not every compiler can,
// and the rules must know what is compiled, so we put them first ourselves. Any other source stays as it is.
namespace evokernel {

/// Consecutive lines of a source.
struct SourceLineRange {
    int first_line = 1;
    std::string_view text;
};

/// All of `source` but the directives by which it includes itself, in the order in which it is compiled.
std::vector<SourceLineRange> in_compiled_order(std::string_view source);

/// The same as one text. With the name of its `file`, `#line` keeps the numbers that its lines have there.
std::string helpers_first(std::string_view source, std::string_view file = {});

/// For any compiler, as a `file` to be read: with its parts still first, where that is sure to mean the same.
std::string portable_source(std::string_view source, std::string_view file);

}  // namespace evokernel
