// OpenAI's Chat Completions, and the many servers that follow it.
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json chat_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"messages", messages_of(request)},
              {"stream", true},
              {"stream_options", {{"include_usage", true}}},
              {settings.output_field, settings.max_output}};
    add_sampling(settings, body);
    add_effort(settings, {{"reasoning_effort", settings.reasoning_effort}}, body);
    add_functions(request, body);
    if (!request.grammar.empty() && !settings.grammar_field.empty())
        body[Json::json_pointer("/" + replace_all(settings.grammar_field, ".", "/"))] = request.grammar;
    return body;
}

void read_chat_usage(const Json& usage, StreamedReply& reply) {
    if (!usage.is_object() || usage.empty()) return;
    reply.input_tokens = count_field(usage, {"prompt_tokens"});
    reply.output_tokens = count_field(usage, {"completion_tokens"});
    add_hidden_output(count_field(usage, {"total_tokens"}),
                      count_field(usage, {"completion_tokens_details", "reasoning_tokens"}), reply);
    reply.written_tokens = count_field(usage, {"prompt_tokens_details", "cache_write_tokens"});
    reply.cached_tokens = count_field(usage, {"prompt_tokens_details", "cached_tokens"});
    if (!reply.cached_tokens) reply.cached_tokens = count_field(usage, {"prompt_cache_hit_tokens"});
}

Ending ending_of(const std::string& reason) {
    for (const auto* whole :
         {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "content_filter"}) {
        if (reason == whole) return Ending::Whole;
    }
    if (reason == "length" || reason == "max_tokens" || reason == "model_length") return Ending::Truncated;

    throw Fault{.message = "the server ended the reply early: " + reason};
}

/// A piece goes on with the call of its index, unless it has another id. Some servers give no index.
void add_call_piece(Json piece, Json& calls) {
    const auto id = text_field(piece, {"id"});
    const auto index = count_field(piece, {"index"});
    auto position = index ? static_cast<std::size_t>(*index) : calls.size() - 1;
    if (position >= calls.size() || (!id.empty() && id != text_field(calls[position], {"id"}))) {
        position = calls.size();
        calls.push_back({{"id", id.empty() ? fmt::format("call_{}", position) : id},
                         {"type", "function"},
                         {"function", {{"name", ""}, {"arguments", ""}}}});
    }
    auto& call = calls[position];
    if (auto name = text_field(piece, {"function", "name"}); !name.empty()) call["function"]["name"] = name;
    const auto& arguments = field(piece, {"function", "arguments"});
    append_to(call["function"]["arguments"],
              arguments.is_object() ? dump(arguments) : text_field(arguments, {}));
    // The rest is the server's own, such as Gemini's signature of its thoughts.
    for (const auto* name : {"id", "index", "type", "function"}) piece.erase(name);
    call.merge_patch(piece);
}

/// DeepSeek and OpenRouter want their reasoning back with the calls that it led to.
void keep_for_next_round(const Json& message, Json& kept) {
    for (const auto& piece : field(message, {"tool_calls"})) {
        if (piece.is_object()) add_call_piece(piece, kept["tool_calls"]);
    }
    if (const auto thought = text_field(message, {"reasoning_content"}); !thought.empty())
        append_to(kept["reasoning_content"], thought);
    for (auto piece : field(message, {"reasoning_details"})) {
        auto& details = kept["reasoning_details"];
        const bool goes_on = !details.empty() && text_field(piece, {"type"}) == "reasoning.text" &&
                             text_field(details.back(), {"type"}) == "reasoning.text" &&
                             field(piece, {"index"}) == field(details.back(), {"index"});
        if (goes_on) piece["text"] = text_field(details.back(), {"text"}) + text_field(piece, {"text"});
        goes_on ? details.back().merge_patch(piece) : details.push_back(piece);
    }
}

void read_chat_event(const Json& event, StreamedReply& reply) {
    read_chat_usage(field(event, {"usage"}), reply);
    for (const auto& choice : field(event, {"choices"})) {
        if (count_field(choice, {"index"}) > 0) continue;
        const auto& message = field(choice, {field(choice, {"delta"}).is_object() ? "delta" : "message"});
        if (const auto words = text_field(message, {"refusal"}); !words.empty())
            reply.refusal = reply.refusal.value_or("refusal: ") + words;
        keep_for_next_round(message, reply.kept);
        reply.text += text_field(message, {"content"}) + text_of_parts(field(message, {"content"}), "text");
        const auto reason = text_field(choice, {"finish_reason"});
        if (!reason.empty()) reply.ending = ending_of(reason);
        if (reason == "content_filter" && !reply.refusal) reply.refusal = reason;
    }
}

}  // namespace

const ChatProtocol kOpenAiChat{"/chat/completions", chat_body, read_chat_event, function_calls_in};

}  // namespace evokernel::llm
