#pragma once

#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/domain/method.h"

namespace evokernel {

namespace from_toml {
struct Key;
}

/// One setting, for a form to show.
struct SettingField {
    std::string table;
    std::string name;
    std::string value;                 ///< in TOML
    std::vector<std::string> choices;  ///< empty unless it is one of a few words
    double least = 0;                  ///< equal to `most` unless it is a number
    double most = 0;
    bool is_whole = false;
};

/// A workspace's evokernel.toml. Nothing in it is a secret or can name a program.
struct Settings {
    std::string target = "ascend-emu";
    Method method;
    int pack_every = 500;  ///< attempts between packings of the history

    /// Throws InputError with the file, the line and what would be valid.
    static Settings read(const fs::path& file);

    /// A file that lists every setting at its default, commented out.
    static std::string template_text();

    std::vector<SettingField> fields() const;

    /// `value` is in TOML. Throws InputError.
    void set(const SettingField& field, const std::string& value);

    /// Changes the lines of `file` that say otherwise, and leaves the rest as the user wrote it.
    void save(const fs::path& file) const;
};

/// The keys of evokernel.toml, such as "method.alpha", which set the fields of `settings`.
std::vector<from_toml::Key> setting_keys(Settings& settings);

}  // namespace evokernel
