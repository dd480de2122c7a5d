#include "core/llm/adapting.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <regex>

#include "core/base/text.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kMostBytesRead = 2000;
constexpr std::int64_t kLeastCap = 256;

/// A request still means the same without any of these. A server may refuse each, and then names it.
constexpr std::array kDispensableFields{"temperature",   "top_p",    "top_k",     "stream_options",
                                        "output_config", "thinking", "think",     "reasoning_effort",
                                        "include",       "grammar",  "reasoning", "structured_outputs"};

bool says(const std::string& message, const std::string& pattern) {
    return std::regex_search(message, std::regex(pattern));
}

std::vector<std::int64_t> numbers_after(const std::string& message, const std::string& pattern) {
    const std::regex number(pattern + R"((\d{1,9})\b)");
    std::vector<std::int64_t> numbers;
    for (std::sregex_iterator each(message.begin(), message.end(), number); each != std::sregex_iterator();
         ++each)
        numbers.push_back(std::stoll((*each)[1]));
    return numbers;
}

/// Some servers count the whole cap against the context, so a shorter prompt may not be what is needed.
std::optional<std::string> fit_context(const std::string& message, std::int64_t prompt_tokens,
                                       ModelSettings& settings) {
    const auto stated = numbers_after(message, R"((?:context length|model length|context size)\D{1,20})");
    if (stated.empty() || stated.front() < 4 * kLeastCap) return std::nullopt;
    const auto context = settings.context = std::min(settings.context, stated.front());
    const auto cap = std::clamp(context - prompt_tokens, context / 4, context / 2);
    if (cap >= settings.max_output) return std::nullopt;
    settings.max_output = cap;
    return fmt::format("its `context` is {}, so `max_output` is now {}", context, cap);
}

std::optional<std::string> fit_cap(const std::string& message, const Json& body, ModelSettings& settings) {
    if (!says(message, "max_?(completion_|output_?)?tokens|(completion|output) tokens")) return std::nullopt;
    auto limits = numbers_after(message, R"((?:^|[^\w-]))");
    std::erase_if(limits, [&](auto limit) { return limit >= settings.max_output || limit < 4 * kLeastCap; });
    if (!limits.empty()) {
        settings.max_output = std::ranges::max(limits);
        return fmt::format("`max_output` is now {}", settings.max_output);
    }
    if (settings.protocol != Protocol::OpenAiChat || !body.contains(settings.output_field) ||
        !contains(message, "max_completion_tokens") || settings.is_output_renamed)
        return std::nullopt;
    settings.output_field = settings.output_field == "max_tokens" ? "max_completion_tokens" : "max_tokens";
    settings.is_output_renamed = true;
    return "`output_field` is now " + settings.output_field;
}

}  // namespace

std::optional<std::string> adapt_to(const Fault& fault, const Json& body, std::int64_t prompt_tokens,
                                    ModelSettings& settings) {
    const auto message = lower_case(fault.message.substr(0, kMostBytesRead));
    if (fault.kind == CallFailure::Kind::TooLong) return fit_context(message, prompt_tokens, settings);
    const bool is_refused = fault.status == 400 || fault.status == 404 || fault.status == 422;
    // llama.cpp takes tools that it cannot serve for a fault of its own.
    const bool lacks_tools = body.contains("tools") && says(message, R"(\btool(s|[ _]choice| use| call))") &&
                             says(message, "support|require");
    if (is_refused && settings.protocol == Protocol::OpenAiChat && contains(message, "/responses")) {
        settings.protocol = Protocol::OpenAiResponses;
        return "`protocol` is now openai-responses";
    }
    if (lacks_tools && (is_refused || fault.status == 500)) {
        settings.tools = false;
        return "`tools` is now false, so it calls them in plain text";
    }
    if (!is_refused) return std::nullopt;
    if (auto change = fit_cap(message, body, settings)) return change;
    for (const std::string name : kDispensableFields) {
        const auto spoken = name == "output_config" ? "(output_config|effort)"
                            : name == "think"       ? "think(ing)?"
                                                    : name;
        if (!body.contains(name) || !says(message, "\\b" + spoken + "\\b")) continue;
        settings.omit.push_back(name);
        return fmt::format("`{}` is now left out", name);
    }
    return std::nullopt;
}

std::string raise_cap(std::int64_t cap, std::int64_t ceiling, ModelSettings& settings) {
    if (!settings.is_output_chosen)
        settings.max_output =
            std::max(settings.max_output, std::min({2 * cap, ceiling, settings.context * 2 / 3}));
    return settings.max_output > cap
               ? fmt::format("`max_output` was {}, and is now {}", cap, settings.max_output)
               : fmt::format("its `max_output` is {}; raise that, with `context`, in models.toml", cap);
}

}  // namespace evokernel::llm
