#include "core/llm/protocols/protocol.h"

#include <nlohmann/json.hpp>

namespace evokernel::llm {

Json messages_of(const ChatRequest& request) {
    auto messages = Json::array();
    if (!request.system.empty()) messages.push_back({{"role", "system"}, {"content", request.system}});
    messages.push_back({{"role", "user"}, {"content", request.user}});
    return messages;
}

void add_hidden_output(std::optional<std::int64_t> total, std::optional<std::int64_t> thinking,
                       StreamedReply& reply) {
    auto& output = reply.output_tokens;
    if (output && thinking > output) *output += *thinking;
    if (total && reply.input_tokens && *total > *reply.input_tokens)
        output = std::max(output.value_or(0), *total - *reply.input_tokens);
}

void add_sampling(const ModelSettings& settings, Json& object) {
    if (settings.temperature) object["temperature"] = *settings.temperature;
    if (settings.top_p) object["top_p"] = *settings.top_p;
    if (settings.top_k) object["top_k"] = *settings.top_k;
}

}  // namespace evokernel::llm
