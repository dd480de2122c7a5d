#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

/// A piece of C++ source. Comments make none, and a literal makes one.
struct Token {
    enum class Kind { Word, Number, Literal, Symbol };
    Kind kind = Kind::Symbol;
    std::string text;  ///< with line continuations taken out
    std::size_t offset = 0;
    int line = 1;
    bool starts_line = false;
};

/// Symbols come one character at a time, and `%:` comes as `#`.
std::vector<Token> tokenise(std::string_view source);

}  // namespace evokernel
