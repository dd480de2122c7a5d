#pragma once

#include <toml++/toml.h>

#include <functional>

#include "core/base/error.h"
#include "core/base/files.h"

namespace evokernel {

/// Throws InputError, with `file` and the line, if the text is not TOML or is past the limits.
toml::table parse_toml(std::string_view text, const fs::path& file);

inline toml::table read_toml(const fs::path& file) { return parse_toml(read_text_file(file), file); }

}  // namespace evokernel

// Reading a user's settings. Each of these throws InputError for a value that will not do.
namespace evokernel::from_toml {

using Reader = std::function<void(const toml::node&)>;

struct Key {
    std::string name;  ///< with a dot, it is a key of an inner table
    Reader read;
};

/// Gives each value of `node` to the reader of its key, and puts the file and line before what that throws.
/// For an unknown key, the error names the nearest.
void read(const toml::node& node, const std::vector<Key>& keys);

/// An InputError that starts with the file and line of `node`.
[[noreturn]] void throw_at(const toml::node& node, std::string_view key, std::string_view message);

const toml::table& table(const toml::node& node);
std::string text(const toml::node& node);
bool truth(const toml::node& node);
std::vector<std::string> list(const toml::node& node, std::string (*entry)(const toml::node&));

template <class Number>
Number number(const toml::node& node, Number least, Number most) {
    const auto value = node.is_number() ? node.value<Number>() : std::nullopt;
    if (!value || !(*value >= least && *value <= most))
        throw InputError("it must be a {}number from {} to {}", std::is_integral_v<Number> ? "whole " : "",
                         least, most);
    return *value;
}

/// Sets `field` to what `convert` makes of the value.
template <class Field, class Convert>
Reader into(Field& field, Convert convert) {
    return [&field, convert](const toml::node& node) { field = convert(node); };
}

template <class Field, class Number>
Reader into(Field& field, Number least, Number most) {
    return into(field, [=](const toml::node& node) { return number(node, least, most); });
}

}  // namespace evokernel::from_toml
