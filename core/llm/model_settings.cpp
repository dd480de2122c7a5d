#include "core/llm/model_settings.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "core/base/environment.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/llm/address.h"
#include "core/llm/setting_keys.h"

namespace evokernel::llm {
namespace {

using from_toml::throw_at;

const std::vector<std::string> kRuleConditions{"providers", "models"};
const std::vector<std::string> kNamesProvider{"provider"};

/// Applies one table over those before it, and lets go of the defaults that no longer suit.
void apply_layer(const toml::table& table, ModelSettings& settings,
                 const std::vector<std::string>& others = {}) {
    const auto earlier_url = settings.url;
    apply_table(table, settings, others);
    if (table.contains("context") && !table.contains("max_output"))
        settings.max_output = std::min(settings.max_output, settings.context / 2);
    // A server at another address than the provider's own may well need no key.
    if (!earlier_url.empty() && settings.url != earlier_url && !table.contains("needs_key"))
        settings.needs_key = false;
    const auto url =
        table.contains("url_variable") ? environment_variable(settings.url_variable.c_str()) : "";
    if (trim(url).empty()) return;
    settings.needs_key = settings.needs_key && settings.url.empty();
    settings.url = complete_address(std::string(trim(url)), settings.url);
}

bool matches(const toml::table& rule, std::string_view condition, const std::string& name) {
    const auto* patterns = rule.get(condition);
    try {
        return patterns == nullptr || std::ranges::any_of(texts_of(*patterns), [&](const auto& pattern) {
                   return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
               });
    } catch (const InputError& error) {
        throw_at(*patterns, condition, error.what());
    }
}

/// The bundled presets and rules, and then the user's models.toml. All have the same form.
class Catalogue {
public:
    Catalogue() {
        for (const auto& file : paths::resources_in("models")) {
            if (file.extension() == ".toml") read(file);
        }
        if (fs::exists(models_file())) read(models_file());
    }

    std::set<std::string> names_in(std::string_view section) const {
        std::set<std::string> names;
        for (const auto& document : documents_) {
            const auto* table = document[section].as_table();
            if (table == nullptr) continue;
            for (const auto& entry : *table) names.emplace(entry.first.str());
        }
        return names;
    }

    ModelSettings preset(const std::string& provider, const std::string& model) const {
        ModelSettings settings{.name = provider, .provider = provider, .model = model};
        for (const auto& document : documents_) {
            if (const auto* table = document["providers"][provider].as_table()) apply_layer(*table, settings);
            for (const auto* rule : rules_of(document)) {
                if (matches(*rule, "providers", provider) && matches(*rule, "models", model))
                    apply_layer(*rule, settings, kRuleConditions);
            }
        }
        return settings;
    }

    const toml::table* entry(std::string_view name) const {
        const toml::table* latest = nullptr;
        for (const auto& document : documents_) {
            if (const auto* table = document["models"][name].as_table()) latest = table;
        }
        return latest;
    }

    std::string listed(std::string_view section) const {
        const auto names = names_in(section);
        return names.empty() ? "none" : join({names.begin(), names.end()}, ", ");
    }

private:
    static std::vector<const toml::table*> rules_of(const toml::table& document) {
        std::vector<const toml::table*> rules;
        if (const auto* list = document["rules"].as_array()) {
            for (const auto& rule : *list) rules.push_back(rule.as_table());
        }
        return rules;
    }

    /// Tries every table, so that a slip shows at once and not on the day when that model is first used.
    static void check_section(std::string_view name, const toml::node& section) {
        if (name == "rules" && section.is_array_of_tables()) return;
        if ((name != "models" && name != "providers") || !section.is_table())
            throw_at(section, name, "the file takes [models.NAME], [providers.NAME] and [[rules]]");
        for (const auto& [key, node] : *section.as_table()) {
            if (!node.is_table()) throw_at(node, key.str(), fmt::format("put it under [{}.NAME]", name));
            if (key.str() == "builtin") throw_at(node, key.str(), "that is the built-in generator's name");
            ModelSettings unused;
            apply_table(*node.as_table(), unused,
                        name == "models" ? kNamesProvider : std::vector<std::string>());
        }
    }

    void read(const fs::path& file) {
        documents_.push_back(read_toml(file));
        for (const auto& [name, section] : documents_.back()) check_section(name.str(), section);
        for (const auto* rule : rules_of(documents_.back())) {
            ModelSettings unused;
            apply_table(*rule, unused, kRuleConditions);
        }
    }

    std::vector<toml::table> documents_;
};

/// What is wrong with the settings as a whole; empty if nothing is.
std::string flaw_of(const ModelSettings& settings) {
    if (settings.is_served() && settings.model.empty()) return "it names no `model`";
    if (settings.is_served() && settings.url.empty())
        return "its provider has no address, so it needs a `url`" +
               (settings.url_variable.empty() ? "" : ", or " + settings.url_variable);
    if (settings.protocol == Protocol::Command && trim(settings.command).empty())
        return "it names no `command`";
    if (settings.protocol == Protocol::Replay && settings.folder.empty()) return "it names no `folder`";
    if (settings.max_output >= settings.context) {
        return fmt::format("a `max_output` of {} leaves no room for a prompt in a `context` of {}",
                           settings.max_output, settings.context);
    }
    if (settings.prices.output && !settings.prices.input) return "`output_price` needs an `input_price`";
    if (settings.prices.input && !settings.prices.output) return "`input_price` needs an `output_price`";
    return "";
}

ModelSettings named_model(const Catalogue& catalogue, const std::string& name, const toml::table& entry) {
    const auto provider = entry["provider"].value_or(std::string());
    if (!catalogue.names_in("providers").contains(provider)) {
        throw_at(entry.contains("provider") ? *entry.get("provider") : entry, name,
                 "its `provider` must be one of " + catalogue.listed("providers"));
    }
    auto settings = catalogue.preset(provider, entry["model"].value_or(std::string()));
    settings.name = name;
    apply_layer(entry, settings, kNamesProvider);
    settings.is_output_chosen = entry.contains("max_output");
    for (const auto& key : settings.refuses) {
        if (const auto* node = entry.get(key))
            throw_at(*node, key, settings.model + " refuses it. Remove it, or add `refuses = []`");
    }
    if (const auto flaw = flaw_of(settings); !flaw.empty()) throw_at(entry, name, flaw);
    if (!settings.folder.empty() && !settings.folder.starts_with('~'))
        settings.folder = paths::user_config() / settings.folder;
    return settings;
}

ModelSettings shorthand_model(const Catalogue& catalogue, std::string_view name) {
    const auto colon = std::min(name.find(':'), name.size());
    const std::string provider(name.substr(0, colon));
    const std::string rest(trim(name.substr(std::min(colon + 1, name.size()))));
    if (!catalogue.names_in("providers").contains(provider)) {
        throw InputError(
            "there is no model '{}'. Give PROVIDER:MODEL, command:PROGRAM, exchange[:DIR], replay:DIR or a "
            "name "
            "from {}. The providers are {}. The names are: {}",
            name, models_file().string(), catalogue.listed("providers"), catalogue.listed("models"));
    }
    auto settings = catalogue.preset(provider, rest);
    settings.name = name;
    if (!settings.is_served() && !rest.empty())
        (settings.protocol == Protocol::Command ? settings.command : settings.folder) = rest;
    if (const auto flaw = flaw_of(settings); !flaw.empty()) {
        const auto* form = settings.is_served()                     ? "MODEL"
                           : settings.protocol == Protocol::Command ? "PROGRAM"
                                                                    : "DIR";
        throw InputError("'{}': {}. Write {}:{}, or describe it in {}", name, flaw, provider, form,
                         models_file().string());
    }
    return settings;
}

}  // namespace

std::string ModelSettings::public_name() const {
    if (!is_served()) return name.substr(0, name.find(':'));
    // Local servers name a model by its file.
    const bool is_path = model.find_first_of("/.~") == 0 || model.ends_with(".gguf");
    const auto path = fs::path(model).has_filename() ? fs::path(model) : fs::path(model).parent_path();
    return provider + ":" + (is_path ? path.filename().string() : model);
}

fs::path models_file() { return paths::user_config() / "models.toml"; }

ModelSettings find_model(std::string_view name) {
    const Catalogue catalogue;
    const auto* entry = catalogue.entry(name);
    return entry != nullptr ? named_model(catalogue, std::string(name), *entry)
                            : shorthand_model(catalogue, name);
}

std::vector<ModelSettings> named_models() {
    const Catalogue catalogue;
    std::vector<ModelSettings> models;
    for (const auto& name : catalogue.names_in("models"))
        models.push_back(named_model(catalogue, name, *catalogue.entry(name)));
    return models;
}

std::vector<ModelSettings> known_providers() {
    const Catalogue catalogue;
    std::vector<ModelSettings> providers;
    for (const auto& name : catalogue.names_in("providers")) providers.push_back(catalogue.preset(name, ""));
    return providers;
}

}  // namespace evokernel::llm
