#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/domain/names.h"

namespace evokernel::llm {

enum class Protocol { OpenAiChat, OpenAiResponses, Anthropic, Ollama, Command, Exchange, Replay };
constexpr auto enum_names(Protocol) {
    return std::array{"openai-chat", "openai-responses", "anthropic", "ollama",
                      "command",     "exchange",         "replay"};
}

/// For a million tokens, in the user's currency.
struct Prices {
    std::optional<double> input;
    std::optional<double> output;
    std::optional<double> cached_input;  ///< as `input` if absent
    std::optional<double> cache_write;   ///< likewise
};

/// How to reach one model. docs/models.md explains each field.
struct ModelSettings {
    std::string name;  ///< as the user calls it
    std::string provider;
    Protocol protocol = Protocol::OpenAiChat;
    std::string model;
    std::string command;
    std::string folder;

    std::string url;
    std::string url_variable;
    std::string url_path;              ///< that follows an address which has none
    std::optional<std::string> proxy;  ///< empty for none; absent for the environment's
    std::map<std::string, std::string> headers;
    std::string key_variable;
    std::string key_header;  ///< empty for a bearer token
    bool needs_key = false;

    std::int64_t context = 32768;
    std::int64_t max_output = 8192;
    bool is_output_chosen = false;  ///< the user set `max_output`, so it is never raised
    int concurrency = 1;
    std::optional<int> retries;
    double longest_wait = 900;  ///< in seconds, as the next two are
    double idle_timeout = 600;
    double timeout = 3600;
    Prices prices;

    std::optional<double> temperature;
    std::optional<double> top_p;
    std::optional<int> top_k;
    std::string reasoning_effort;
    std::map<std::string, std::string> efforts;  ///< a JSON object for each effort that needs its own fields
    std::string output_field = "max_tokens";
    bool is_output_renamed = false;  ///< the server has refused its first name
    std::string grammar_field;       ///< with dots between the levels
    bool tools = true;
    bool system_role = true;
    std::string extra = "{}";  ///< a JSON object
    std::vector<std::string> omit;
    std::vector<std::string> refuses;
    std::vector<std::string> too_long_words;
    std::vector<std::string> quota_words;
    std::vector<std::string> policy_words;

    bool is_served() const { return protocol < Protocol::Command; }
    bool is_priced() const { return is_served() && prices.input && prices.output; }

    /// The name without any address, path or command line.
    std::string public_name() const;
};

/// The user's models.toml, which need not exist.
fs::path models_file();

/// The settings that a name stands for: a model in models.toml, or PROVIDER:MODEL. Throws InputError.
ModelSettings find_model(std::string_view name);

/// The models in models.toml, by name.
std::vector<ModelSettings> named_models();

/// Each provider's defaults, by name.
std::vector<ModelSettings> known_providers();

}  // namespace evokernel::llm
