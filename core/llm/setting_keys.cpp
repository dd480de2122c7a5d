#include "core/llm/setting_keys.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/base/text.h"
#include "core/llm/address.h"

namespace evokernel::llm {
namespace {

using from_toml::into;

std::string one_line(const toml::node& node) {
    auto text = from_toml::text(node);
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
        throw InputError("it must be one line of text");
    return text;
}

/// The value is not shown, since people paste the key itself here.
std::string variable_name(const toml::node& node) {
    auto name = one_line(node);
    const bool is_long_and_mixed =
        name.size() > 24 && std::ranges::any_of(name, ::islower) && std::ranges::any_of(name, ::isdigit);
    if (name != identifier_from(name) || is_long_and_mixed)
        throw InputError("it must be the name of an environment variable, such as MY_API_KEY");
    return name;
}

std::string web_address(const toml::node& node) {
    auto address = one_line(node);
    if (!is_web_address(address)) throw InputError("it must start with http:// or https://, and name a host");
    return address;
}

std::string json_object(const toml::node& node) {
    std::ostringstream stream;
    stream << toml::json_formatter(from_toml::table(node));
    return stream.str();
}

std::vector<from_toml::Key> keys_of(ModelSettings& settings) {
    constexpr std::int64_t kMostTokens = 100'000'000;
    constexpr double kWeek = 7 * 24 * 3600;
    const auto price = [](std::optional<double>& field) { return into(field, 0.0, 1e9); };
    const auto add_headers = [&](const toml::node& node) {
        for (const auto& [name, value] : from_toml::table(node))
            settings.headers[std::string(name.str())] = one_line(value);
    };
    const auto set_efforts = [&](const toml::node& node) {
        settings.efforts.clear();
        for (const auto& [name, fields] : from_toml::table(node))
            settings.efforts[std::string(name.str())] = json_object(fields);
    };
    return {
        {"model", into(settings.model, one_line)},
        {"command", into(settings.command, one_line)},
        {"folder", into(settings.folder, one_line)},
        {"protocol",
         [&](const toml::node& node) { settings.protocol = parse_name<Protocol>(one_line(node)); }},
        {"url", into(settings.url, web_address)},
        {"url_variable", into(settings.url_variable, variable_name)},
        {"url_path", into(settings.url_path, one_line)},
        {"proxy", into(settings.proxy, one_line)},
        {"headers", add_headers},
        {"key_variable", into(settings.key_variable, variable_name)},
        {"key_header", into(settings.key_header, one_line)},
        {"needs_key", into(settings.needs_key, from_toml::truth)},
        {"context", into(settings.context, std::int64_t{64}, kMostTokens)},
        {"max_output", into(settings.max_output, std::int64_t{1}, kMostTokens)},
        {"concurrency", into(settings.concurrency, 1, 256)},
        {"retries", into(settings.retries, 0, 100)},
        {"longest_wait", into(settings.longest_wait, 0.0, kWeek)},
        {"idle_timeout", into(settings.idle_timeout, 0.1, kWeek)},
        {"timeout", into(settings.timeout, 0.1, kWeek)},
        {"input_price", price(settings.prices.input)},
        {"output_price", price(settings.prices.output)},
        {"cached_input_price", price(settings.prices.cached_input)},
        {"cache_write_price", price(settings.prices.cache_write)},
        {"temperature", into(settings.temperature, 0.0, 10.0)},
        {"top_p", into(settings.top_p, 0.0, 1.0)},
        {"top_k", into(settings.top_k, -1, 1'000'000)},
        {"reasoning_effort", into(settings.reasoning_effort, one_line)},
        {"efforts", set_efforts},
        {"tools", into(settings.tools, from_toml::truth)},
        {"grammar_field", into(settings.grammar_field, one_line)},
        {"policy_words", into(settings.policy_words, texts_of)},
        {"output_field", into(settings.output_field, one_line)},
        {"system_role", into(settings.system_role, from_toml::truth)},
        {"extra", into(settings.extra, json_object)},
        {"omit", into(settings.omit, texts_of)},
        {"refuses", into(settings.refuses, texts_of)},
        {"too_long_words", into(settings.too_long_words, texts_of)},
        {"quota_words", into(settings.quota_words, texts_of)},
    };
}

}  // namespace

std::vector<std::string> texts_of(const toml::node& node) { return from_toml::list(node, one_line); }

void apply_table(const toml::table& table, ModelSettings& settings, const std::vector<std::string>& others) {
    auto keys = keys_of(settings);
    for (const auto& name : others) keys.push_back({name, [](const toml::node&) {}});
    for (const auto& [name, value] : table) {
        if (name.str() == "key" || name.str() == "api_key")
            from_toml::throw_at(value, name.str(),
                                "keys are not kept in files. Name an environment variable with "
                                "`key_variable`, or use `evokernel models set-key`");
        if (value.is_table() && std::ranges::count(keys, name.str(), &from_toml::Key::name) == 0)
            from_toml::throw_at(
                value, name.str(),
                R"(there is no such setting. A name with a dot needs quotes, as in [models."qwen2.5"])");
    }
    from_toml::read(table, keys);
}

}  // namespace evokernel::llm
