#pragma once

#include <optional>
#include <string>
#include <vector>

// What can be told of C++ from its tokens alone, and so of text that does not compile.
namespace evokernel::ui {

struct Symbol {
    std::string name;
    std::string heading;  ///< as it is written, on one line
    int line = 0;         ///< from 1
};

/// A source's parts, classes and functions, in order.
std::vector<Symbol> symbols_in(std::string_view source);

/// The line that declares `name`: the last before the line `from`, or else the first.
std::optional<int> declaration_of(std::string_view source, std::string_view name, int from);

/// The call whose brackets are open at the end of `text`.
struct OpenCall {
    std::string name;
    int argument = 0;
};
std::optional<OpenCall> open_call_in(std::string_view text);

}  // namespace evokernel::ui
