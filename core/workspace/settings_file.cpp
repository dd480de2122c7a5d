#include <toml++/toml.h>

#include <sstream>

#include "core/workspace/settings.h"

namespace evokernel {
namespace {

/// Whether `line` gives this key a value, even in a comment.
bool sets(std::string_view line, std::string_view name) {
    line = trim(line);
    if (line.starts_with('#')) line = trim(line.substr(1));
    return line.starts_with(name) && trim(line.substr(name.size())).starts_with('=');
}

void put(std::vector<std::string>& lines, const SettingField& field) {
    const auto heading = fmt::format("[{}]", field.table);
    auto table =
        std::ranges::find_if(lines, [&](const auto& line) { return trim(line).starts_with(heading); });
    if (table == lines.end()) table = lines.insert(table, heading);
    const auto end =
        std::find_if(table + 1, lines.end(), [](const auto& line) { return trim(line).starts_with('['); });
    auto place = end;
    for (auto line = table + 1; line != end; ++line) {
        if (sets(*line, field.name) && (place == end || !trim(*line).starts_with('#'))) place = line;
    }
    if (place == end) place = lines.insert(table + 1, "");
    *place = fmt::format("{} = {}", field.name, field.value);
}

/// The same settings with every table under a heading of its own, which is the form that `put` can edit.
std::string with_headings(const std::string& text) {
    auto document = toml::parse(text);
    for (auto&& [name, node] : document) {
        if (auto* table = node.as_table()) table->is_inline(false);
    }
    std::ostringstream written;
    written << document;
    return written.str();
}

}  // namespace

void Settings::save(const fs::path& file) const {
    const auto stored = read(file).fields();
    const auto wanted = fields();
    const auto edited = [&](const std::string& text) {
        std::vector<std::string> lines;
        for (const auto line : split(trim(text), '\n')) lines.emplace_back(line);
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            if (wanted[i].value != stored[i].value) put(lines, wanted[i]);
        }
        return join(lines, "\n") + "\n";
    };
    const auto before = read_text_file(file);
    auto after = edited(before);
    try {
        std::ignore = toml::parse(after);
    } catch (const toml::parse_error&) {
        after = edited(with_headings(before));
    }
    write_file(file, after);
}

}  // namespace evokernel
