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
    if (const auto& effort = settings.reasoning_effort; !effort.empty())
        body["think"] = effort == "none" ? Json(false) : Json(effort);
    return body;
}

void read_ollama_event(const Json& event, StreamedReply& reply) {
    reply.text += text_field(event, {"message", "content"});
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

const ChatProtocol kOllamaChat{"/api/chat", ollama_body, read_ollama_event};

}  // namespace evokernel::llm
