#include "core/base/toml.h"

#include <algorithm>

#include "core/base/spelling.h"
#include "core/base/text.h"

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

namespace evokernel::from_toml {
namespace {

/// An error that names its line already.
class PlacedError : public InputError {
public:
    using InputError::InputError;
};

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

/// A key under the wrong table is as common a slip as a wrong letter.
[[noreturn]] void refuse(const std::string& name, bool is_table, const std::vector<Key>& keys) {
    std::vector<std::string> names;
    std::vector<std::string> parts;
    for (const auto& key : keys) {
        names.push_back(key.name);
        parts.push_back(is_table ? key.name.substr(0, key.name.find('.')) : last_part(key.name));
    }
    const auto part = nearest_name(last_part(name), parts);
    const auto& whole = names.at(static_cast<std::size_t>(std::ranges::find(parts, part) - parts.begin()));
    const auto place =
        is_table || whole == part ? "" : fmt::format(", under [{}]", whole.substr(0, whole.rfind('.')));
    throw InputError("there is no such setting. The nearest is `{}`{}. The settings are: {}", part, place,
                     join(names, ", "));
}

void read_under(const std::string& prefix, const toml::node& node, const std::vector<Key>& keys) {
    for (const auto& [word, value] : table(node)) {
        const auto name = prefix + std::string(word.str());
        try {
            if (const auto key = std::ranges::find(keys, name, &Key::name); key != keys.end())
                key->read(value);
            else if (std::ranges::any_of(keys,
                                         [&](const Key& each) { return each.name.starts_with(name + "."); }))
                read_under(name + ".", value, keys);
            else
                refuse(name, value.is_table(), keys);
        } catch (const PlacedError&) {
            throw;
        } catch (const InputError& error) {
            throw_at(value, word.str(), error.what());
        }
    }
}

}  // namespace

void read(const toml::node& node, const std::vector<Key>& keys) { read_under("", node, keys); }

void throw_at(const toml::node& node, std::string_view key, std::string_view message) {
    const auto& source = node.source();
    throw PlacedError("{}:{}: `{}`: {}", source.path ? *source.path : "", source.begin.line, key, message);
}

const toml::table& table(const toml::node& node) {
    if (!node.is_table()) throw InputError("it must be a table, such as {{ name = \"value\" }}");
    return *node.as_table();
}

std::string text(const toml::node& node) {
    if (!node.is_string()) throw InputError("it must be text, in quotes");
    return node.value_or(std::string());
}

bool truth(const toml::node& node) {
    if (!node.is_boolean()) throw InputError("it must be true or false");
    return node.value_or(false);
}

std::vector<std::string> list(const toml::node& node, std::string (*entry)(const toml::node&)) {
    if (!node.is_array()) throw InputError(R"(it must be a list, such as ["a", "b"])");
    std::vector<std::string> entries;
    for (const auto& element : *node.as_array()) entries.push_back(entry(element));
    return entries;
}

}  // namespace evokernel::from_toml
