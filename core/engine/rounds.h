#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <mutex>

#include "core/engine/events.h"
#include "core/engine/search.h"
#include "core/engine/spending.h"

namespace evokernel {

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
    };

    Rounds(const Records& records, Search& search, Spending& spending, Hooks hooks,
           const std::stop_token& stop);
    ~Rounds() { calls_stop_.request_stop(); }

    /// Adds a problem to the batch, or gives one that has stopped another turn.
    void enlist(const std::string& problem);

    /// Works until an attempt is recorded, or there is only waiting to do. False once every problem has
    /// stopped, or calls keep failing; a later step then tries again.
    bool step();

private:
    enum class Phase { Waiting, Asking, Written, Reviewing, Over };

    struct Turn {
        const ProblemRecord* record;
        Phase phase = Phase::Waiting;
        int failures = 0;
        std::optional<Plan> plan;
        Usage unreviewed;                                    ///< what the attempt had taken before its review
        std::shared_ptr<std::atomic<std::size_t>> received;  ///< bytes of the reply so far
        std::future<ChatReply> reply;
        std::future<Judged> judged;
        std::function<bool()> is_back;  ///< if a host is verifying it
    };

    Turn* next_to_advance();
    bool may_begin() const;
    void advance(Turn& turn);
    void begin(Turn& turn);
    void take_reply(Turn& turn);
    void verify(Turn& turn);
    void record(Turn& turn);
    void finish(Turn& turn, std::string reason);
    void wait();
    void pass_on_notes();
    ChatObserver observer_for(Turn& turn);

    const Records& records_;
    Search& search_;
    Spending& spending_;
    Hooks hooks_;
    std::stop_source calls_stop_;
    std::stop_callback<std::function<void()>> stop_calls_too_;

    std::mutex notes_mutex_;
    std::vector<std::string> notes_;  ///< from the calls' threads

    std::vector<std::string> batch_;
    std::vector<std::string> stopped_;
    Memory::Moment round_start_;
    std::string halt_;  ///< why no more calls are begun
    std::string activity_;
    std::deque<Turn> round_;  ///< last, since its calls use the rest until they are joined
};

}  // namespace evokernel
