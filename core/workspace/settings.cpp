#include "core/workspace/settings.h"

#include <sstream>

#include "core/base/toml.h"
#include "core/workspace/migrations.h"

namespace evokernel {
namespace {

/// One key: how to read it into a Settings, and how its value is written.
struct Setting {
    from_toml::Key key;
    SettingField field;
};

template <class Number>
Setting number(const char* name, Number& field, Number least, Number most) {
    return {{name, from_toml::into(field, least, most)},
            {.value = fmt::format("{}", field),
             .least = static_cast<double>(least),
             .most = static_cast<double>(most),
             .is_whole = std::is_integral_v<Number>}};
}

Setting truth(const char* name, bool& field) {
    return {{name, from_toml::into(field, from_toml::truth)}, {.value = fmt::format("{}", field)}};
}

template <NamedEnum Enum>
Setting choice(const char* name, Enum& field) {
    return {{name, [&field](const toml::node& node) { field = parse_name<Enum>(from_toml::text(node)); }},
            {.value = fmt::format("\"{}\"", name_of(field)), .choices = names_of<Enum>()}};
}

std::vector<Setting> all_of(Settings& settings) {
    auto& method = settings.method;
    return {
        {{"run.target", from_toml::into(settings.target, from_toml::text)},
         {.value = fmt::format("\"{}\"", settings.target)}},
        number("method.budget", method.budget, 1, 1000000),
        number("method.context_items", method.context_items, 2, 1000),
        number("method.api_items", method.api_items, 0, 1000),
        number("method.draft_items", method.draft_items, 0, 1000),
        number("method.tool_calls", method.tool_calls, 0, 1000),
        number("method.prompt_tokens", method.prompt_tokens, 1000, 10000000),
        number("method.least_gain", method.least_gain, 0.0, 1.0),
        number("method.lambda", method.lambda, 1, 1000),
        number("method.lambda_max", method.lambda_max, 1, 1000),
        number("method.alpha", method.alpha, 0.0, 1.0),
        number("method.epsilon_start", method.epsilon_start, 0.0, 1.0),
        number("method.epsilon_end", method.epsilon_end, 0.0, 1.0),
        number("method.min_deviation", method.min_deviation, 0.001, 10.0),
        number("method.reward_clip", method.reward_clip, 0.1, 100.0),
        choice("method.strategy", method.strategy),
        truth("method.traces", method.traces),
        truth("method.distil", method.distil),
        truth("method.shipped", method.shipped),
        truth("method.frozen", method.frozen),
        number("history.pack_every", settings.pack_every, 1, 1000000),
    };
}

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

std::vector<from_toml::Key> setting_keys(Settings& settings) {
    std::vector<from_toml::Key> keys;
    for (auto& setting : all_of(settings)) keys.push_back(std::move(setting.key));
    return keys;
}

Settings Settings::read(const fs::path& file) {
    Settings settings;
    auto keys = setting_keys(settings);
    for (const auto* name : kWithdrawnSettings) keys.push_back({name, [](const toml::node&) {}});
    from_toml::read(read_toml(file), keys);
    return settings;
}

std::vector<SettingField> Settings::fields() const {
    auto copy = *this;
    std::vector<SettingField> fields;
    for (auto& [key, field] : all_of(copy)) {
        field.table = split(key.name, '.').front();
        field.name = split(key.name, '.').back();
        fields.push_back(std::move(field));
    }
    return fields;
}

void Settings::set(const SettingField& field, const std::string& value) try {
    const auto document = toml::parse("value = " + value);
    const auto keys = setting_keys(*this);
    const auto key = std::ranges::find(keys, field.table + "." + field.name, &from_toml::Key::name);
    if (key == keys.end()) throw InputError("there is no such setting");
    key->read(*document.get("value"));
} catch (const std::runtime_error& error) {
    throw InputError("`{}`: {}", field.name, error.what());
}

std::string Settings::template_text() {
    std::string text = "# This workspace's settings, at their defaults. Remove a # to change one.\n";
    std::string table;
    for (const auto& field : Settings{}.fields()) {
        if (std::exchange(table, field.table) != field.table) text += fmt::format("\n[{}]\n", table);
        text += fmt::format("# {} = {}{}{}\n", field.name, field.value, field.choices.empty() ? "" : "  # ",
                            join(field.choices, " or "));
    }
    return text;
}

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
