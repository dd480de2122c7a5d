#include "core/workspace/toml_file.h"

#include "core/base/spelling.h"
#include "core/base/toml.h"

namespace evokernel {
namespace {

/// An error that names its line already.
class PlacedError : public InputError {
public:
    using InputError::InputError;
};

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

/// A key under the wrong table is as common a slip as a wrong letter.
[[noreturn]] void refuse(const std::string& name, bool is_table, const std::vector<TomlFile::Key>& keys) {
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

}  // namespace

TomlFile::TomlFile(fs::path file) : file_(std::move(file)), root_(read_toml(file_)) {}

void TomlFile::read(const toml::node& table, const std::string& prefix, const std::vector<Key>& keys) const {
    if (!table.is_table()) throw InputError("it must be a table");
    for (const auto& [word, value] : *table.as_table()) {
        const auto name = prefix + std::string(word.str());
        try {
            if (const auto key = std::ranges::find(keys, name, &Key::name); key != keys.end())
                key->read(value);
            else if (std::ranges::any_of(keys,
                                         [&](const Key& each) { return each.name.starts_with(name + "."); }))
                read(value, name + ".", keys);
            else
                refuse(name, value.is_table(), keys);
        } catch (const PlacedError&) {
            throw;
        } catch (const InputError& error) {
            throw PlacedError("{}:{}: `{}`: {}", file_.string(), value.source().begin.line, word.str(),
                              error.what());
        }
    }
}

std::string TomlFile::text(const toml::node& node) {
    if (!node.is_string()) throw InputError("it must be text, in quotes");
    return node.value_or(std::string());
}

bool TomlFile::truth(const toml::node& node) {
    if (!node.is_boolean()) throw InputError("it must be true or false");
    return node.value_or(false);
}

}  // namespace evokernel
