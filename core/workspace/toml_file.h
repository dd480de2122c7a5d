#pragma once

#include <toml++/toml.h>

#include <functional>

#include "core/workspace/settings.h"

namespace evokernel {

/// A user's TOML file, whose every fault is reported with its line.
class TomlFile {
public:
    using Reader = std::function<void(const toml::node&)>;
    struct Key {
        std::string name;
        Reader read;
    };

    explicit TomlFile(fs::path file);

    const toml::table& root() const { return root_; }

    /// Gives each value of `table` to the reader of its key. A key with a dot is one of an inner table.
    /// Throws InputError for an unknown key, naming the nearest, and puts the place before what a reader
    /// throws.
    void read(const toml::node& table, const std::vector<Key>& keys) const { read(table, "", keys); }

    static std::string text(const toml::node& node);
    static bool truth(const toml::node& node);

    template <class Number>
    static Number number(const toml::node& node, Number least, Number most) {
        const auto value = node.is_number() ? node.value<Number>() : std::nullopt;
        if (!value || !(*value >= least && *value <= most))
            throw InputError("it must be a {}number from {} to {}",
                             std::is_integral_v<Number> ? "whole " : "", least, most);
        return *value;
    }

private:
    void read(const toml::node& table, const std::string& prefix, const std::vector<Key>& keys) const;

    fs::path file_;
    toml::table root_;
};

/// The keys of evokernel.toml, such as "method.alpha", which set the fields of `settings`.
std::vector<TomlFile::Key> setting_keys(Settings& settings);

}  // namespace evokernel
