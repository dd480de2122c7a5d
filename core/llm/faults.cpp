#include "core/llm/faults.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.h"
#include "core/domain/json.h"
#include "core/llm/fields.h"

namespace evokernel::llm {
namespace {

using Kind = CallFailure::Kind;

/// The sentence in an error's body, wherever this server puts it.
std::string sentence_in(const Json& body, std::string_view otherwise) {
    if (body.is_array() && !body.empty()) return sentence_in(body.front(), otherwise);
    // A gateway passes on what the model's own server said.
    if (const auto inner = text_field(body, {"error", "metadata", "raw"}); !inner.empty())
        return sentence_in(parse_input(inner), inner);
    for (const auto& text : {text_field(body, {"error", "message"}), text_field(body, {"error"}),
                             text_field(body, {"message"}), text_field(body, {"detail"})}) {
        if (!text.empty()) return text;
    }
    return std::string(trim(otherwise));
}

Kind kind_by_status(int status) {
    if (status == 413) return Kind::TooLong;
    const bool passes = status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501);
    return passes ? Kind::Passing : Kind::Lasting;
}

Fault classify(int status, std::string_view body, const std::string& message, const ModelSettings& settings) {
    const auto by_words = kind_by_words(body, settings);
    if (status == 402 || by_words == Kind::Lasting) return {Kind::Lasting, "the quota is spent: " + message};
    return {.kind = by_words.value_or(kind_by_status(status)), .message = message, .status = status};
}

/// The status that an error inside a stream would have had, had it come sooner.
int status_of(const Json& error) {
    for (const auto* name : {"code", "status"}) {
        if (const auto code = count_field(error, {name}); code >= 400 && code < 600)
            return static_cast<int>(*code);
    }
    const auto names = text_field(error, {"type"}) + " " + text_field(error, {"code"});
    if (contains(names, "rate_limit")) return 429;
    if (contains(names, "authentication") || contains(names, "permission")) return 401;
    return contains(names, "invalid_") || contains(names, "not_found") ? 400 : 500;
}

}  // namespace

std::optional<Kind> kind_by_words(std::string_view said, const ModelSettings& settings) {
    const auto lower = lower_case(said);
    const auto is_said = [&](const std::string& words) { return contains(lower, lower_case(words)); };
    if (std::ranges::any_of(settings.quota_words, is_said)) return Kind::Lasting;
    if (std::ranges::any_of(settings.policy_words, is_said)) return Kind::Declined;
    if (std::ranges::any_of(settings.too_long_words, is_said)) return Kind::TooLong;
    return std::nullopt;
}

Fault fault_of(const HttpResponse& response, const ModelSettings& settings) {
    if (response.status < 300)
        return {response.is_hopeless ? Kind::Lasting : Kind::Passing, response.breakage};
    if (response.status < 400) {
        return {
            Kind::Lasting,
            fmt::format("HTTP {}: the server redirects to {}. Make that the model's `url` if you trust it",
                        response.status, response.header("location"))};
    }
    const auto sentence = sentence_in(parse_input(response.error_body), response.error_body);
    auto fault = classify(response.status, response.error_body,
                          fmt::format("HTTP {}{}{}", response.status, sentence.empty() ? "" : ": ", sentence),
                          settings);
    fault.wait = response.retry_after();
    const auto advice = response.header("x-should-retry");
    if (advice == "false") fault.is_worth_retrying = false;
    if (advice == "true" && response.status != 402 && !kind_by_words(response.error_body, settings))
        fault.is_worth_retrying = true;
    return fault;
}

std::optional<Fault> fault_in(const Json& event, const ModelSettings& settings) {
    const auto& report = field(event, {"response", "error"}).is_null() ? event : field(event, {"response"});
    const auto& inner = field(report, {"error"});
    const bool has_inner = (inner.is_object() && !inner.empty()) || !text_field(report, {"error"}).empty();
    if (!has_inner && text_field(event, {"type"}) != "error" && text_field(event, {"object"}) != "error")
        return std::nullopt;
    const auto& error = has_inner ? inner : event;
    const auto body = dump(error);
    return classify(status_of(error), body, sentence_in(report, body), settings);
}

Fault declined(std::string_view reason) {
    return {Kind::Declined, fmt::format("the model gave no answer ({})", reason)};
}

}  // namespace evokernel::llm
