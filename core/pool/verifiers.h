#pragma once

#include <condition_variable>

#include "core/domain/attempt.h"
#include "core/pool/pool.h"
#include "core/pool/verdict_cache.h"
#include "core/worker/worker.h"

namespace evokernel {

/// The one way to a verdict. Each order goes to a host that takes its target, to a worker program for a
/// device of this machine, or else to a worker in this process. It works on the calling thread, where `tell`
/// is called.
class Verifiers {
public:
    struct Options {
        bool allow_no_sandbox = false;
        bool uses_pool = false;          ///< without it, all is done in this process
        std::vector<std::string> hosts;  ///< that take every target; if none, each takes those that it lists
        bool screens = false;
        fs::path verdict_cache;
        bool shares_timings = false;
        Oracle::Effort effort;
        std::function<void()> on_news = [] {
        };  ///< called on another thread, when the pool has something to tell
    };
    using Tell = std::function<void(const Pool::Message&)>;

    /// Throws InputError for a host that does not exist.
    Verifiers(const Options& options, const std::stop_token& stop, Tell tell = [](const auto&) {});

    bool is_pooled(std::string_view target) const { return pool_.serves(target); }

    /// Set up when it is first wanted. Throws EnvironmentError if no sandbox works.
    Worker& here();

    /// On `device`, if one is named.
    Problem load(const TaskSource& task, const TaskOptions& options, const std::string& device = "");

    Verdict verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                   const std::optional<Rival>& rival = std::nullopt);

    /// The same, but a shrunken problem's kernel that is meant for any size must also pass at the written
    /// ones.
    Verdict verify_at_both_sizes(const Problem& problem, const Source& source, const CheckSettings& settings,
                                 const std::optional<Rival>& rival);

    /// The same again, with what the kernel printed.
    Tried try_out(const Problem& problem, const Source& source, const CheckSettings& settings,
                  const std::optional<Rival>& rival);

    /// The strict check, at the sizes that its task is written with, of a kernel that passed at smaller ones.
    Gate check_as_written(const Problem& problem, const Candidate& candidate, const Latency& latency);

    /// Has the pool start what a later `verify` with the same arguments will find done, and gives a test of
    /// whether it is. Gives nothing for a target that is not pooled.
    std::function<bool()> send_ahead(const Problem& problem, const Source& source,
                                     const CheckSettings& settings, const std::optional<Rival>& rival);

    /// The next `verify` of `problem` has the emulator model the candidate too.
    void model_next(const Problem& problem) { to_model_ = problem.id; }

    /// For a feasible attempt, on the hardware that timed it.
    Baseline compare_with_pytorch(const Problem& problem, const Attempt& attempt, bool compile,
                                  const std::vector<TaskSource>& others = {});

private:
    struct Sent {
        std::string order;
        std::shared_future<Pool::Answer> answer;
    };

    Order order_to_verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                          const std::optional<Rival>& rival) const;

    void add_written_check(const Problem& problem, const Source& source, Verdict& verdict);

    template <class Result>
    Result carry_out(const Order& order, Result (Worker::*work)(const Order&, const Verifier::Progress&));

    bool is_ready(const std::shared_future<Pool::Answer>& answer);
    Pool::Answer await(const std::shared_future<Pool::Answer>& answer);

    Options options_;
    std::stop_token stop_;
    Tell tell_;
    std::string to_model_;
    std::map<std::string, Sent> sent_ahead_;  ///< by problem
    std::mutex mutex_;
    std::condition_variable_any news_;
    bool has_news_ = false;
    Pool pool_;
    std::optional<Worker> here_;
    VerdictCache cache_;
};

}  // namespace evokernel
