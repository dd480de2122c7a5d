#include <nlohmann/json.hpp>

#include "core/llm/endpoint.h"
#include "core/llm/models.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

const ChatProtocol& protocol_of(const ModelSettings& settings) {
    switch (settings.protocol) {
        case Protocol::OpenAiResponses: return kOpenAiResponses;
        case Protocol::Anthropic: return kAnthropicMessages;
        case Protocol::Ollama: return kOllamaChat;
        default: return kOpenAiChat;
    }
}

Usage usage_of(const StreamedReply& reply, const Prices& prices) {
    // No prompt has no tokens: that is how some servers say that they did not count.
    if (reply.input_tokens == 0 && reply.output_tokens == 0) return {};
    Usage usage{reply.input_tokens, reply.output_tokens};
    if (!reply.input_tokens || !reply.output_tokens || !prices.input || !prices.output) return usage;
    const auto cached = std::min(reply.cached_tokens.value_or(0), *reply.input_tokens);
    const auto written = std::min(reply.written_tokens.value_or(0), *reply.input_tokens - cached);
    const auto cost = [](std::int64_t tokens, double price) {
        return static_cast<double>(tokens) * price / 1e6;
    };
    usage.cost = cost(*reply.input_tokens - cached - written, *prices.input) +
                 cost(cached, prices.cached_input.value_or(*prices.input)) +
                 cost(written, prices.cache_write.value_or(*prices.input)) +
                 cost(*reply.output_tokens, *prices.output);
    return usage;
}

/// Where the server has not counted, the prompt is estimated, and the reply is taken to be as long as it was
/// allowed to be, since any amount of thinking may be hidden behind its text.
Charge charge_for(StreamedReply reply, bool has_ended, const ChatRequest& request,
                  const ModelSettings& settings) {
    if (reply.input_tokens.value_or(0) == 0) reply.input_tokens = estimated_tokens(request.text());
    const auto counted = reply.output_tokens.value_or(0);
    if (!reply.output_tokens || !has_ended || reply.is_output_provisional ||
        (counted == 0 && !reply.text.empty()))
        reply.output_tokens = std::max({counted, settings.max_output, estimated_tokens(reply.text)});
    const auto usage = usage_of(reply, settings.prices);
    return {usage.tokens(), usage.cost.value_or(0)};
}

/// A model behind an HTTP API.
class ServedModel final : public ConfiguredModel {
public:
    explicit ServedModel(const ModelSettings& settings)
        : ConfiguredModel(settings), protocol_(protocol_of(settings)), endpoint_(settings) {}

    ChatReply complete(const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop) const override {
        const auto body = protocol_.body(
            settings(), settings().system_role ? request : ChatRequest{.user = request.text()});
        Usage usage;  // of the failed tries too, which are paid for
        StreamedReply reply;
        const auto settle = [&](bool has_ended) {
            const auto reported = usage_of(reply, settings().prices);
            usage += reported;
            observer.spent(reported, charge_for(reply, has_ended, request, settings()));
        };
        const auto try_once = [&] {
            reply = {};
            try {
                stream(body, reply, observer, stop);
            } catch (const Fault& fault) {
                // A request that was turned away costs nothing. A refusal is an ending.
                if (reply.has_begun || fault.may_be_billed)
                    settle(!fault.is_worth_retrying && fault.status == 0 && !fault.may_be_billed);
                throw;
            } catch (const Cancelled&) {
                settle(false);
                throw;
            }
            settle(true);
        };
        try {
            endpoint_.persist(try_once, observer, stop);
        } catch (CallFailure& failure) {
            failure.usage = usage;
            throw;
        }
        return {endpoint_.secrets().hide_in_reply(std::move(reply.text)), usage,
                reply.ending == Ending::Truncated};
    }

private:
    void stream(const Json& body, StreamedReply& reply, const ChatObserver& observer,
                const std::stop_token& stop) const {
        ReplyFeed feed(endpoint_.secrets(), observer.text);
        const auto read = [&](const Json& event) {
            const auto known = reply.text.size();
            reply.has_begun = true;
            protocol_.read(event, reply);
            if (reply.text.size() > known) feed.add(std::string_view(reply.text).substr(known));
            if (reply.text.size() <= kTextFileLimit) return !reply.is_over;
            reply.ending = Ending::Truncated;  // a server that ignores the cap
            return false;
        };
        try {
            endpoint_.send(protocol_.path, body, read, stop);
        } catch (const Fault& fault) {
            // After the finish reason, a broken connection loses only the count of tokens.
            if (!fault.is_breakage || reply.ending == Ending::None) throw;
        }
        if (reply.ending == Ending::None)
            throw Fault{.message = "the reply broke off before its end", .may_be_billed = true};
        // llama.cpp's Responses calls a reply complete even so.
        if (reply.output_tokens == settings().max_output) reply.ending = Ending::Truncated;
        feed.finish();
    }

    const ChatProtocol& protocol_;
    Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<ChatModel> open_served_model(const ModelSettings& settings) {
    return std::make_unique<ServedModel>(settings);
}

}  // namespace evokernel::llm
