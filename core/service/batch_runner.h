#pragma once

#include <list>

#include "core/service/concurrent_turn.h"

namespace evokernel {

/// A prompt that waits for a person, or that did and has no reply yet.
struct HeldPrompt {
    std::string problem;
    Attempt attempt;
    Question question;
    Guidance followed;
    bool is_interposed = false;
};

/// Decides which of a round's turns goes on next, so that models and hosts work beside each other and beside
/// verification. When none can, it sleeps until its Wakeup is notified.
class BatchRunner {
public:
    struct Hooks {
        std::function<void(const ProblemRecord&)> before_turn = [](const auto&) {};
        std::function<void(const Attempt&)> recorded = [](const auto&) {};
        std::function<void(const ProblemRecord&)> before_stop = [](const auto&) {};
    };

    BatchRunner(Search& search, ConcurrentTurn::Services services, Hooks hooks, const std::stop_token& stop);
    ~BatchRunner() { calls_stop_.request_stop(); }

    Batch& batch() { return batch_; }

    /// Works until a turn ends, or waits until woken. False once every problem has stopped, or calls keep
    /// failing, or a pause has nothing left in hand; a later step then tries again.
    bool step();

    /// While paused, no attempt is begun, and those in hand are finished.
    void pause() { only_ = ""; }
    void resume() { only_.reset(); }

    /// Problems of which this is true get no turn in a run, though `allow_one` gives them one.
    std::function<bool(const std::string&)> is_resting = [](const auto&) { return false; };

    /// Begins no further round, and says whether nothing is in hand but held prompts.
    bool wind_down();

    /// Begins one more attempt of `problem`, then pauses.
    void allow_one(const std::string& problem);

    /// Carries out a plan ahead of the round, even while paused.
    void interpose(const std::string& problem, Plan plan);

    std::vector<HeldPrompt> held_prompts() const;

    /// Takes up a prompt from an earlier engine, and holds it. False if no generator has a model to send it
    /// to.
    bool hold_again(const HeldPrompt& held);

    /// These name a call as events::Prompted does, and throw InputError if it has moved on.
    void send_prompt(const std::string& call, const std::string& text);
    void rewrite_prompt(const std::string& call);
    void paste_reply(const std::string& call, const std::string& text);

private:
    using Phase = ConcurrentTurn::Phase;

    void begin_round();
    ConcurrentTurn& add_turn(const std::string& problem);
    ConcurrentTurn* next_turn();
    ConcurrentTurn& turn_of(const std::string& call, Phase phase);
    bool may_begin() const;
    bool advance(ConcurrentTurn& turn);
    bool work_on(ConcurrentTurn& turn);
    bool give_up_call(ConcurrentTurn& turn, const CallFailure& failure);
    bool stop(const std::string& problem, StopCause cause, std::string reason);
    void remove(const ConcurrentTurn& turn);

    Search& search_;
    ConcurrentTurn::Services services_;
    Hooks hooks_;
    Batch batch_{services_.records, search_.options()};
    std::stop_source calls_stop_;
    std::stop_callback<std::function<void()>> stop_calls_too_;

    std::optional<std::string> only_;  ///< while paused, the one problem that may begin, if any
    std::string halt_;                 ///< why no more calls are begun
    std::string activity_;
    std::list<ConcurrentTurn> turns_;  ///< last, since their calls use the rest until they are joined
};

}  // namespace evokernel
