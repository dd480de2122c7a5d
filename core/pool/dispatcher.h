#pragma once

#include "core/pool/pool.h"
#include "core/worker/orders.h"

namespace evokernel {

/// What the oracle and the verifier do, done by the pool, for the targets that go to hosts or to a real
/// device. It works on the calling thread, which is where `tell` is called.
class Dispatcher {
public:
    struct Options {
        std::vector<std::string>
            hosts;  ///< that take every target; if none, each host takes those that it lists
        bool screens = false;
        bool allow_no_sandbox = false;
    };

    /// Throws InputError for a host that does not exist.
    Dispatcher(const Options& options, std::function<void(const Pool::Message&)> tell,
               const std::stop_token& stop);

    bool serves(std::string_view target) const { return pool_.serves(target); }

    /// On `device`, if one is named.
    Problem load(const TaskSource& task, const TaskOptions& options, const std::string& device = "");

    /// Starts what a later `verify` with the same arguments will find done, and gives a test of whether it
    /// is.
    std::function<bool()> send_ahead(const Problem& problem, const Source& source,
                                     const CheckSettings& settings, const std::optional<Rival>& rival);

    /// The next `verify` of `problem` has the emulator model the candidate too.
    void model_next(const Problem& problem) { to_model_ = problem.id; }

    Verdict verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                   const std::optional<Rival>& rival);

    /// For a kernel that was timed on `device`.
    Baseline compare_with_pytorch(const Problem& problem, const Source& source, const CheckSettings& settings,
                                  bool compile, const std::vector<TaskSource>& others,
                                  const std::string& device);

private:
    struct Sent {
        std::string order;  ///< its hash
        std::shared_future<Pool::Answer> answer;
    };

    bool is_ready(const std::shared_future<Pool::Answer>& answer, std::chrono::milliseconds patience);
    Pool::Answer await(const std::shared_future<Pool::Answer>& answer);

    Emulation emulation_;
    std::string to_model_;
    std::function<void(const Pool::Message&)> tell_;
    std::stop_token stop_;
    std::map<std::string, Sent> sent_ahead_;  ///< by problem
    Pool pool_;
};

}  // namespace evokernel
