#pragma once

#include "core/search/answering.h"
#include "core/worker/worker.h"

namespace evokernel {

/// How a kernel is judged without being recorded.
struct Instruments {
    std::function<Tried(const Problem&, const Source&, const std::optional<Rival>&)> try_out;
    std::function<Verdict(const Problem&, const Source&)> build;  ///< the first two gates
};

/// One question's dialogue with a model, which may call tools until it answers. It never waits for the model.
class Conversation {
public:
    Conversation(const Records& records, const CheckSettings& check, const std::string& problem, Plan& plan);

    /// What to send next.
    const ChatRequest& request() const { return request_; }

    /// True if `reply` is the answer, which the plan then has. Otherwise its calls are due. Throws
    /// CallFailure.
    bool take(const ChatReply& reply);

    /// Carries those out, and adds their results to the request. After the `last` of them, an answer is due.
    void carry_out(const Instruments& instruments, bool last);

    /// Hands in the best try for the model, which cannot go on for this `reason`. False if none has passed.
    bool cut_short(const std::string& reason, const Usage& wasted = {});

    void forget_tries() { answering_.forget_tries(); }

private:
    std::string result_of(const ToolCall& call, const Instruments& instruments);
    std::string judged(const ToolCall& call, const Instruments& instruments);
    std::string read(const std::string& what);

    const Records& records_;
    CheckSettings check_;
    Plan& plan_;
    Answering answering_;
    ChatRequest request_;
    ChatReply due_;
    Usage usage_;
    int calls_left_;
};

}  // namespace evokernel
