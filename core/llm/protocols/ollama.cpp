// Ollama's own API. Its imitation of OpenAI's cannot set the context's size.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json ollama_body(const ModelSettings& settings, const ChatRequest& request) {
    Json options{{"num_ctx", settings.context}, {"num_predict", settings.max_output}};
    add_sampling(settings, options);
    // Left to itself, it drops the start of a prompt that does not fit, and says nothing.
    Json body{{"model", settings.model}, {"messages", messages_of(request)},
              {"stream", true},          {"truncate", false},
              {"shift", false},          {"options", options}};
    add_effort(settings, {{"think", settings.reasoning_effort}}, body);
    add_functions(request, body);
    return body;
}

void read_ollama_event(const Json& event, StreamedReply& reply) {
    reply.text += text_field(event, {"message", "content"});
    for (const auto& call : field(event, {"message", "tool_calls"})) reply.kept["tool_calls"].push_back(call);
    if (const auto thought = text_field(event, {"message", "thinking"}); !thought.empty())
        append_to(reply.kept["thinking"], thought);
    if (field(event, {"done"}) != true) return;
    reply.input_tokens = count_field(event, {"prompt_eval_count"});
    reply.output_tokens = count_field(event, {"eval_count"});
    const auto reason = text_field(event, {"done_reason"});
    if (!reason.empty() && reason != "stop" && reason != "length")
        throw Fault{.message = "the server ended the reply early: " + reason};
    reply.ending = reason == "length" ? Ending::Truncated : Ending::Whole;
    reply.is_over = true;
}

}  // namespace

const ChatProtocol kOllamaChat{"/api/chat", ollama_body, read_ollama_event, function_calls_in};

}  // namespace evokernel::llm
