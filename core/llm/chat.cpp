#include "core/llm/chat.h"

namespace evokernel {

std::string ChatRequest::text() const {
    auto whole = opening();
    for (const auto& round : rounds) {
        whole += "\n\n# You replied\n\n" + round.text;
        for (const auto& call : round.calls) whole += "\n\n" + call.argument + "\n\n" + call.result;
        whole += "\n\n" + round.response;
    }
    return whole;
}

std::string ChatRequest::news() const {
    if (rounds.empty()) return opening();
    auto told = rounds.back().response;
    for (const auto& call : rounds.back().calls) told += call.result + "\n\n";
    return told;
}

ChatReply metered_call(const ChatModel& model, const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop) {
    bool keeps_count = false;
    std::string heard;
    auto listener = observer;
    listener.spent = [&](const Usage& usage, const Charge& charge) {
        keeps_count = true;
        observer.spent(usage, charge);
    };
    listener.text = [&](std::string_view piece) {
        heard += piece;
        observer.text(piece);
    };
    const auto count = [&](const Usage& usage, const std::string& text) {
        if (keeps_count) return;
        const auto tokens = usage.tokens() > 0 ? usage.tokens() : estimated_tokens(request.text() + text);
        observer.spent(usage, {tokens, usage.cost.value_or(0)});
    };
    try {
        auto reply = model.complete(request, listener, stop);
        count(reply.usage, reply.text);
        return reply;
    } catch (const CallFailure& failure) {
        if (failure.usage.tokens() > 0 || !heard.empty()) count(failure.usage, heard);
        throw;
    }
}

}  // namespace evokernel
