#include "core/base/toml.h"

#include <algorithm>

namespace evokernel {
namespace {

// The parser recurses on each part of a key, and searches its tables one by one.
constexpr int kMostParts = 32;
constexpr int kDeepest = 32;
constexpr int kMostKeys = 20000;

/// Where the string that starts at `at` ends. One that is not closed is left to the parser.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const char mark = text[at];
    const std::string quotes(text.substr(at, 3) == std::string(3, mark) ? 3 : 1, mark);
    for (at += quotes.size(); at < text.size() && !text.substr(at).starts_with(quotes); ++at) {
        if (text[at] == '\\' && mark == '"') ++at;
    }
    // A long string may end in quotes of its own.
    return quotes.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
}

void require_limits(std::string_view text, const fs::path& file) {
    int parts = 1;
    int depth = 0;
    int keys = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' || c == '\'') at = end_of_string(text, at);
        if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
        if (c == '.') ++parts;
        if (c == '[' || c == '{') ++depth;
        if (c == '=' || (c == ']' && depth == 1)) keys += parts;
        if (c == ']' || c == '}') --depth;
        if (c == '=' || c == ',' || c == ']' || c == '\n') parts = 1;
        if (parts <= kMostParts && depth <= kDeepest && keys <= kMostKeys) continue;
        throw InputError("{}:{}: {}", file.string(), std::ranges::count(text.substr(0, at), '\n') + 1,
                         parts > kMostParts ? fmt::format("a key has over {} parts", kMostParts)
                         : depth > kDeepest ? fmt::format("a value is nested over {} deep", kDeepest)
                                            : fmt::format("the file has over {} keys", kMostKeys));
    }
}

}  // namespace

toml::table parse_toml(std::string_view text, const fs::path& file) try {
    require_limits(text, file);
    return toml::parse(text, file.string());
} catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file.string(), error.source().begin.line, error.description());
}

}  // namespace evokernel
