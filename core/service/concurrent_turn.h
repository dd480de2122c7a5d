#pragma once

#include <atomic>
#include <future>
#include <thread>

#include "core/search/search.h"
#include "core/service/conversation.h"
#include "core/service/events.h"
#include "core/service/spending.h"
#include "core/service/steering.h"
#include "core/service/wakeup.h"

namespace evokernel {

/// A turn that lets others go on while it waits for a person, a model or a host. Only its calls to models
/// leave the engine's thread.
class ConcurrentTurn : public Turn {
public:
    /// What all turns of a run use.
    struct Services {
        const Records& records;
        PendingSteering& steering;
        Spending& spending;
        EventSink tell;
        Verify verify;
        /// Starts a verification on a host, and gives a test of whether it has ended; or gives nothing.
        std::function<std::function<bool()>(const Problem&, const Source&, const std::optional<Rival>&)>
            send_ahead = [](const auto&...) { return nullptr; };
        Wakeup wakeup;
        Instruments instruments;
    };

    /// Where it is suspended.
    enum class Phase { NotBegun, Held, Asking, Written, AtHost, Reviewing, Verified };

    ConcurrentTurn(const std::string& problem, const Services& services, std::stop_token stop);

    /// Begins or resumes the attempt. Gives its result if it has ended, and throws what it throws.
    std::optional<Search::Result> advance(Search& search);

    /// Drops the attempt, so that it can begin again.
    void reset();

    Phase phase() const { return phase_; }
    bool is_calling() const { return phase_ == Phase::Asking || phase_ == Phase::Reviewing; }
    bool has_reply() const { return is_calling() && has_call_ended_; }
    bool can_verify() const { return phase_ == Phase::Written || (phase_ == Phase::AtHost && is_back_()); }

    /// Names its question in events and commands.
    std::string call() const { return plan && plan->question ? request().label : ""; }

    /// Tells what its call has said since the last time.
    void pass_on_news();
    std::string describe_wait() const;

    Guidance followed;
    bool is_interposed = false;  ///< it is no part of the round
    bool was_held = false;
    int failures = 0;
    std::optional<CallFailure> late_failure;  ///< that ended a dialogue whose best try was handed in

private:
    struct Suspension : std::suspend_always {
        void await_suspend(std::coroutine_handle<> coroutine) const { *to_resume = coroutine; }
        std::coroutine_handle<>* to_resume;
    };

    Async<> answer() override;
    Async<Verdict> verify(const Problem& problem, const Source& source,
                          const std::optional<Rival>& rival) override;
    Async<> review(const Review& review, bool calls_models) override;
    Async<> earlier_turns() override { co_await suspend(Phase::Verified); }

    const ChatRequest& request() const {
        return conversation_ ? conversation_->request() : plan.value().question.value().request;
    }

    Async<> ask();
    Async<bool> call_model();
    Suspension suspend(Phase phase);
    void start_call(std::function<void()> call);
    void announce_prompt(bool is_held) const;

    const Services& services_;
    std::string label_;
    Phase phase_ = Phase::NotBegun;
    bool is_given_ = false;
    std::optional<Async<Search::Result>> attempt_;
    std::coroutine_handle<> suspended_;
    std::function<bool()> is_back_;
    CheckSettings check_;
    std::optional<Conversation> conversation_;
    ChatReply reply_;
    std::size_t received_ = 0;  ///< bytes of the reply so far

    std::mutex news_mutex_;  ///< guards the next two, which the call's thread writes
    std::string piece_;
    std::vector<std::string> notes_;
    std::atomic<bool> has_call_ended_ = false;
    std::future<void> call_;
    std::jthread thread_;  ///< last, since it uses the rest until it is joined
};

}  // namespace evokernel
