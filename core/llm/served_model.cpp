#include <nlohmann/json.hpp>

#include <mutex>

#include "core/llm/adapting.h"
#include "core/llm/endpoint.h"
#include "core/llm/models.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

constexpr std::int64_t kHighestRaisedCap = 128000;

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
        : ConfiguredModel(settings), endpoint_(settings), learned_(settings) {}

    std::int64_t prompt_tokens() const override {
        const auto now = learned();
        return now.context - now.max_output;
    }

    bool calls_tools() const override { return learned().tools; }

    ChatReply complete(const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop) const override {
        Call call{request, observer, stop};
        if (!settings().system_role) {
            call.request.user = request.opening();
            call.request.system.clear();
        }
        const auto try_until_taken = [&] {
            while (!try_once(call)) continue;
        };
        try {
            endpoint_.persist(try_until_taken, observer, stop);
        } catch (CallFailure& failure) {
            failure.usage = call.usage;
            throw;
        }
        ChatReply reply{endpoint_.secrets().hide_in_reply(std::move(call.reply.text)), call.usage,
                        call.reply.ending == Ending::Truncated,
                        protocol_of(call.settings).calls(call.reply.kept), dump(call.reply.kept)};
        for (auto& each : reply.calls)
            each.argument = endpoint_.secrets().hide_in_reply(std::move(each.argument));
        const std::scoped_lock lock(mutex_);
        if (reply.truncated) reply.remedy = raise_cap(call.settings.max_output, ceiling_, learned_);
        return reply;
    }

private:
    struct Call {
        ChatRequest request;
        const ChatObserver& observer;
        const std::stop_token& stop;
        ModelSettings settings;  ///< of the last try, as the reply is
        StreamedReply reply;
        Usage usage;  ///< of the failed tries too, which are paid for
    };

    ModelSettings learned() const {
        const std::scoped_lock lock(mutex_);
        return learned_;
    }

    /// False if the server refused it, and the settings have changed to suit. Throws Fault.
    bool try_once(Call& call) const {
        call.settings = learned();
        call.reply = {};
        // The caller has to word its prompt anew.
        if (!call.request.tools.empty() && !call.settings.tools)
            throw Fault{.message = "the server takes no tools", .is_worth_retrying = false};
        const auto body =
            as_configured(protocol_of(call.settings).body(call.settings, call.request), call.settings);
        const auto settle = [&](bool has_ended) {
            const auto reported = usage_of(call.reply, call.settings.prices);
            call.usage += reported;
            call.observer.spent(reported, charge_for(call.reply, has_ended, call.request, call.settings));
        };
        try {
            stream(body, call);
        } catch (Fault& fault) {
            // A request that was turned away costs nothing. A refusal is an ending.
            if (call.reply.has_begun || fault.may_be_billed)
                settle(!fault.is_worth_retrying && fault.status == 0 && !fault.may_be_billed);
            else if (adapt(fault, body, call))
                return false;
            fault.had_output = !call.reply.text.empty() || !call.reply.kept.empty() || fault.is_breakage;
            throw;
        } catch (const Cancelled&) {
            settle(false);
            throw;
        }
        settle(true);
        return true;
    }

    bool adapt(const Fault& fault, const Json& body, const Call& call) const {
        const std::scoped_lock lock(mutex_);
        // Another call may have met the same refusal meanwhile.
        if (as_configured(protocol_of(learned_).body(learned_, call.request), learned_) != body) return true;
        const auto cap = learned_.max_output;
        const auto change = adapt_to(fault, body, estimated_tokens(call.request.text()), learned_);
        if (learned_.max_output < cap) ceiling_ = learned_.max_output;
        if (change) call.observer.status(fmt::format("{} refused a request; {}", name(), *change));
        return change.has_value();
    }

    void stream(const Json& body, Call& call) const {
        const auto& protocol = protocol_of(call.settings);
        auto& reply = call.reply;
        ReplyFeed feed(endpoint_.secrets(), call.observer.text);
        std::size_t events = 0;
        const auto read = [&](const Json& event) {
            const auto known = reply.text.size();
            reply.has_begun = true;
            protocol.read(event, reply);
            if (reply.text.size() > known) feed.add(std::string_view(reply.text).substr(known));
            if (std::max(reply.text.size(), ++events) <= kTextFileLimit) return !reply.is_over;
            reply.ending = Ending::Truncated;  // a server that ignores the cap
            return false;
        };
        try {
            endpoint_.send(protocol.path, body, read, call.stop);
        } catch (const Fault& fault) {
            // After the finish reason, a broken connection loses only the count of tokens.
            if (!fault.is_breakage || reply.ending == Ending::None) throw;
        }
        if (reply.refusal) throw declined(*reply.refusal);
        if (reply.ending == Ending::None)
            throw Fault{.message = "the reply broke off before its end", .may_be_billed = true};
        // llama.cpp's Responses calls a reply complete even so.
        if (reply.output_tokens == call.settings.max_output) reply.ending = Ending::Truncated;
        feed.finish();
    }

    Endpoint endpoint_;
    mutable std::mutex mutex_;  ///< guards the next two
    mutable ModelSettings learned_;
    mutable std::int64_t ceiling_ = kHighestRaisedCap;
};

}  // namespace

std::unique_ptr<ChatModel> open_served_model(const ModelSettings& settings) {
    return std::make_unique<ServedModel>(settings);
}

}  // namespace evokernel::llm
