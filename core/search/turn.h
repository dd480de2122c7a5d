#pragma once

#include "core/search/async.h"
#include "core/search/batch.h"
#include "core/search/plan.h"
#include "core/verify/verifier.h"

namespace evokernel {

using Verify = std::function<Verdict(const Problem&, const Source&, const std::optional<Rival>&)>;

/// The best kernel so far, which a candidate is timed against.
inline std::optional<Rival> rival_in(const ProblemRecord& record, const CheckSettings& check) {
    const auto* best = record.best(check);
    return best == nullptr ? std::nullopt
                           : std::optional(Rival{best->candidate.source, *best->verdict.latency});
}

/// The audit and the experience. It may call models, and touches nothing but its own attempt.
using Review = std::function<void(const ChatObserver&, const std::stop_token&)>;

/// One problem's turn at an attempt: what it starts with, and the steps that it may have to wait for. As it
/// is here, it waits for nothing.
class Turn {
public:
    Turn(Place place, Verify verify, std::optional<Plan> plan = {}, ChatObserver observer = {},
         std::stop_token stop = {})
        : place(std::move(place)),
          plan(std::move(plan)),
          verify_(std::move(verify)),
          observer_(std::move(observer)),
          stop_(std::move(stop)) {}
    virtual ~Turn() = default;

    /// Gives the plan its candidate, by as many exchanges with a model as that takes. Throws CallFailure.
    virtual Async<> answer() { co_return; }

    virtual Async<Verdict> verify(const Problem& problem, const Source& source,
                                  const std::optional<Rival>& rival) {
        co_return verify_(problem, source, rival);
    }

    virtual Async<> review(const Review& review, bool /*calls_models*/) {
        co_return review(observer_, stop_);
    }

    /// Ends once the turns before this one in its round are stored.
    virtual Async<> earlier_turns() { co_return; }

    Place place;
    std::string start;          ///< the commit to refine, if that is not the method's choice
    bool is_asked_for = false;  ///< the user wants it, however little it is likely to gain
    std::optional<Plan> plan;   ///< if one is given, nothing is retrieved or generated

protected:
    Verify verify_;
    ChatObserver observer_;
    std::stop_token stop_;
};

}  // namespace evokernel
