// A server's answer, in each protocol.

#include <nlohmann/json.hpp>

#include "core/llm/event_stream.h"
#include "core/llm/faults.h"
#include "core/llm/protocols/protocol.h"
#include "tests/fuzz/fuzzer.h"

namespace evokernel::llm {
namespace {

/// Nothing if the stream is refused.
std::optional<std::string> text_of(std::string_view body, std::size_t piece) {
    const ModelSettings settings;
    std::map<const ChatProtocol*, StreamedReply> replies;
    EventStream stream([&](const Json& event) {
        if (auto fault = fault_in(event, settings)) throw std::move(*fault);
        for (const auto* protocol : {&kOpenAiChat, &kOpenAiResponses, &kAnthropicMessages, &kOllamaChat})
            protocol->read(event, replies[protocol]);
        return true;
    });
    try {
        for (std::size_t at = 0; at < body.size(); at += piece) stream.add(body.substr(at, piece));
        stream.finish();
        std::string text;
        for (const auto& [protocol, reply] : replies) {
            text += reply.text;
            for (const auto& call : protocol->calls(reply.kept)) text += call.name + call.argument;
        }
        return text;
    } catch (const Fault&) {
        return std::nullopt;
    }
}

}  // namespace
}  // namespace evokernel::llm

void fuzz(std::string_view input) {
    using evokernel::llm::text_of;
    require(text_of(input, input.size()) == text_of(input, 3),
            "the reply is the same however its bytes arrive");
}
