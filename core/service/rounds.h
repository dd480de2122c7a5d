#pragma once

#include <deque>
#include <future>
#include <mutex>

#include "core/service/events.h"
#include "core/service/helm.h"
#include "core/service/search.h"
#include "core/service/spending.h"

namespace evokernel {

/// A prompt that waits for a person, or that did and has no reply yet.
struct HeldPrompt {
    std::string problem;
    Attempt attempt;
    Question question;
    Guidance followed;
    bool is_interposed = false;
};

/// Advances a batch in rounds of one attempt for each problem. Calls to models run on threads of their own,
/// beside each other and beside verification. A round retrieves from memory as it stood at its start, and is
/// recorded in the batch's order, so which reply comes first changes nothing.
class Rounds {
public:
    struct Hooks {
        EventSink tell;
        std::function<void(const Attempt&)> recorded;
        std::function<void(const ProblemRecord&, std::string reason)> finished;
        /// Starts a verification on a host, and gives a test of whether it has ended; or gives nothing.
        std::function<std::function<bool()>(const ProblemRecord&, const Plan&)> send_away =
            [](const auto&, const auto&) { return nullptr; };
        std::function<void(const ProblemRecord&)> before_turn = [](const auto&) {};
    };

    Rounds(const Records& records, Search& search, Spending& spending, Hooks hooks,
           const std::stop_token& stop);
    ~Rounds() { calls_stop_.request_stop(); }

    /// Adds a problem to the batch, or gives one that has stopped another turn.
    void enlist(const std::string& problem);

    /// Gives a problem no turn in later rounds.
    void dismiss(const std::string& problem) { stopped_.push_back(problem); }

    /// Works until an attempt is recorded, or there is only waiting to do. False once every problem has
    /// stopped, or calls keep failing, or a pause has nothing left in hand; a later step then tries again.
    bool step();

    /// While paused, no attempt is begun, and those in hand are finished.
    void pause() { pace_ = Pace::Paused; }
    void resume() { pace_ = Pace::Free; }
    bool is_paused() const { return pace_ == Pace::Paused; }

    /// Begins one more attempt of `problem`, then pauses.
    void allow_one(const std::string& problem);

    /// Carries out a plan ahead of the round, even while paused.
    void interpose(const std::string& problem, Plan plan);

    Helm& helm() { return helm_; }

    /// Lets the rest of this round see a change that a person made to memory.
    void refresh_memory() { round_start_ = records_.memory().now(); }

    /// Attempts in hand keep the generator that they began with.
    void reconfigure(Crew crew, const Method& method);

    std::vector<HeldPrompt> held_prompts() const;

    /// Takes up a prompt from an earlier engine, and holds it. False if no generator has a model to send it
    /// to.
    bool hold_again(const HeldPrompt& held);

    /// These name a call as events::Prompted does, and throw InputError if it has moved on.
    void send_prompt(const std::string& call, const std::string& text);
    void rewrite_prompt(const std::string& call);
    void paste_reply(const std::string& call, const std::string& text);

private:
    enum class Pace { Free, OneMore, Paused };
    enum class Phase { Waiting, Held, Asking, Written, Reviewing, Over };

    struct Turn {
        const ProblemRecord* record;
        Phase phase = Phase::Waiting;
        int failures = 0;
        std::optional<Plan> plan;
        Guidance followed;
        std::string call;
        std::size_t received = 0;  ///< bytes of the reply so far
        std::future<ChatReply> reply;
        std::future<Judged> judged;
        bool is_interposed = false;
        bool was_held = false;
        std::function<bool()> is_back;  ///< if a host is verifying it
    };

    Turn* next_to_advance();
    bool may_begin() const;
    void advance(Turn& turn);
    void begin(Turn& turn);
    void take_up(Turn& turn, Plan plan);
    void announce_prompt(const Turn& turn) const;
    void ask(Turn& turn);
    Turn& turn_of(const std::string& call, Phase phase);
    void take_reply(Turn& turn);
    void verify(Turn& turn);
    void record(Turn& turn);
    void finish(Turn& turn, std::string reason);
    void wait();
    void pass_on_notes();
    ChatObserver observer_for(const Turn& turn);

    const Records& records_;
    Search& search_;
    Spending& spending_;
    Hooks hooks_;
    std::stop_source calls_stop_;
    std::stop_callback<std::function<void()>> stop_calls_too_;

    std::mutex notes_mutex_;
    std::vector<std::string> notes_;             ///< from the calls' threads, as is the next
    std::map<std::string, std::string> pieces_;  ///< of replies, by call

    Helm helm_;
    Pace pace_ = Pace::Free;
    std::string one_more_;            ///< the problem that may begin an attempt at Pace::OneMore
    std::vector<Crew> former_crews_;  ///< which plans in hand may point into

    std::vector<std::string> batch_;
    std::vector<std::string> stopped_;
    Memory::Moment round_start_;
    std::string halt_;  ///< why no more calls are begun
    std::string activity_;
    std::deque<Turn> round_;  ///< last, since its calls use the rest until they are joined
};

}  // namespace evokernel
