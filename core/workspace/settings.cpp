#include "core/workspace/settings.h"

#include <toml++/toml.h>

#include <functional>

namespace evokernel {
namespace {

/// One key: how to read it into a Settings, and how its value is written.
struct Key {
    std::string_view table;
    std::string_view name;
    std::string shown;
    std::function<void(const toml::node&)> read;
    SettingField form;  ///< its choices or its range
};

template <class Number>
Key number(std::string_view name, Number& field, Number least, Number most) {
    return {"method",
            name,
            fmt::format("{}", field),
            [=, &field](const toml::node& node) {
                const auto value = node.is_number() ? node.value<Number>() : std::nullopt;
                if (!value || !(*value >= least && *value <= most)) {
                    throw InputError("it must be a {}number from {} to {}",
                                     std::is_integral_v<Number> ? "whole " : "", least, most);
                }
                field = *value;
            },
            {.least = static_cast<double>(least),
             .most = static_cast<double>(most),
             .is_whole = std::is_integral_v<Number>}};
}

std::string text_of(const toml::node& node) {
    if (!node.is_string()) throw InputError("it must be text, in quotes");
    return node.value_or(std::string());
}

template <NamedEnum Enum>
Key choice(std::string_view name, Enum& field) {
    return {"method",
            name,
            fmt::format("\"{}\"  # {}", name_of(field), join(names_of<Enum>(), " or ")),
            [&field](const toml::node& node) { field = parse_name<Enum>(text_of(node)); },
            {.choices = names_of<Enum>()}};
}

std::vector<Key> keys_of(Settings& settings) {
    auto& method = settings.method;
    return {
        {"run", "target", fmt::format("\"{}\"", settings.target),
         [&](const toml::node& node) { settings.target = text_of(node); }},
        number("budget", method.budget, 1, 1000000),
        number("context_items", method.context_items, 2, 1000),
        number("api_items", method.api_items, 0, 1000),
        number("lambda", method.lambda, 1, 1000),
        number("lambda_max", method.lambda_max, 1, 1000),
        number("alpha", method.alpha, 0.0, 1.0),
        number("epsilon_start", method.epsilon_start, 0.0, 1.0),
        number("epsilon_end", method.epsilon_end, 0.0, 1.0),
        number("min_deviation", method.min_deviation, 0.001, 10.0),
        number("reward_clip", method.reward_clip, 0.1, 100.0),
        choice("reward_reference", method.reward_reference),
        choice("strategy", method.strategy),
    };
}

void read_key(const std::vector<Key>& keys, std::string_view table, std::string_view name,
              const toml::node& value) {
    std::vector<std::string> valid;
    for (const auto& key : keys) {
        if (key.table == table && key.name == name) return key.read(value);
        valid.push_back(fmt::format("{}.{}", key.table, key.name));
    }
    throw InputError("there is no such setting. The settings are: {}", join(valid, ", "));
}

}  // namespace

Method default_method() { return {}; }

Settings Settings::read(const fs::path& file) {
    toml::table document;
    try {
        document = toml::parse(read_text_file(file));
    } catch (const toml::parse_error& error) {
        throw InputError("{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
    Settings settings;
    const auto keys = keys_of(settings);
    const auto read_entry = [&](std::string_view table, std::string_view name, const toml::node& value) {
        try {
            read_key(keys, table, name, value);
        } catch (const InputError& error) {
            throw InputError("{}:{}: `{}`: {}", file.string(), value.source().begin.line, name, error.what());
        }
    };
    for (const auto& [name, node] : document) {
        if (const auto* table = node.as_table()) {
            for (const auto& [key, value] : *table) read_entry(name.str(), key.str(), value);
        } else {
            read_entry("", name.str(), node);
        }
    }
    return settings;
}

std::vector<SettingField> Settings::fields() const {
    auto copy = *this;
    std::vector<SettingField> fields;
    for (const auto& key : keys_of(copy)) {
        auto& field = fields.emplace_back(key.form);
        field.table = key.table;
        field.name = key.name;
        field.value = key.shown.substr(0, key.shown.find("  #"));
    }
    return fields;
}

void Settings::set(const SettingField& field, const std::string& value) try {
    const auto document = toml::parse("value = " + value);
    read_key(keys_of(*this), field.table, field.name, *document.get("value"));
} catch (const std::runtime_error& error) {
    throw InputError("`{}`: {}", field.name, error.what());
}

std::string Settings::template_text() {
    Settings defaults;
    std::string text = "# This workspace's settings, at their defaults. Remove a # to change one.\n";
    std::string_view table;
    for (const auto& key : keys_of(defaults)) {
        if (std::exchange(table, key.table) != key.table) text += fmt::format("\n[{}]\n", table);
        text += fmt::format("# {} = {}\n", key.name, key.shown);
    }
    return text;
}

}  // namespace evokernel
