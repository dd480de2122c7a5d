#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "core/pool/link.h"

namespace evokernel {

/// Hosts' devices, which take orders from one queue. Each has a thread and does one thing at a time, and
/// nothing is connected until there is work for it. An order that is lost is carried out again, here or
/// elsewhere.
class Pool {
public:
    struct Answer {
        std::string result;  ///< JSON
        std::string host;
    };

    struct Message {
        std::string text;
        bool is_lasting = false;
    };

    /// A host takes the targets that it lists. `on_news` is called, on any thread, once there is an answer or
    /// a message.
    Pool(const std::vector<Host>& hosts, std::function<void()> on_news, const std::stop_token& stop);
    Pool(const Pool&) = delete;
    ~Pool();

    bool serves(std::string_view target) const;

    /// The answer throws InputError where the order is at fault, and EnvironmentError once every device that
    /// could have taken it has failed to.
    std::shared_future<Answer> submit(std::string label, std::string target, std::string order);

    /// What has happened since this was last asked.
    std::vector<Message> take_messages();

private:
    using Clock = std::chrono::steady_clock;
    struct Lane;

    struct Job {
        std::string label;
        std::string target;
        std::string order;
        std::promise<Answer> answer;
        int losses = 0;
        std::map<const Lane*, std::string> refusals;
    };

    struct Lane {
        Lane(Pool& pool, Shell& its_shell, std::string device);

        bool serves(std::string_view target) const {
            return std::ranges::count(shell.host().targets, target) > 0;
        }
        bool may_take(const Job& job) const { return serves(job.target) && !job.refusals.contains(this); }

        Shell& shell;
        Link link;
        bool is_offered = false;  ///< idle with a worker, or about to have one
        bool has_worked = false;
        std::string failure;  ///< why it is down, until `down_until`
        Clock::time_point down_until;
        std::jthread thread;
    };

    void work(Lane& lane);
    std::optional<std::string> wait_for_demand(Lane& lane);
    void connect(Lane& lane, const std::string& target);
    void carry_out(Lane& lane, Job job);
    void requeue(Job job);
    void tell(std::string text, bool is_lasting);

    std::function<void()> on_news_;
    std::stop_source stop_;
    std::stop_source closing_;
    std::stop_callback<std::function<void()>> stop_too_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Job> queue_;
    std::vector<Message> messages_;
    std::deque<Shell> shells_;
    std::deque<Lane> lanes_;  ///< last, since their threads use the rest
};

}  // namespace evokernel
