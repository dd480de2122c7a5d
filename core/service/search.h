#pragma once

#include <functional>

#include "core/service/planner.h"
#include "core/verify/verifier.h"

namespace evokernel {

/// A verified attempt on its way into the records. It stands on its own, so that another thread can review
/// it.
struct Judged {
    Attempt attempt;
    std::optional<Attempt> before;  ///< the draft that it repairs, or its start point
    std::string rival;              ///< the commit of the best kernel when it was verified
    std::vector<std::string> tags;
    std::optional<MemoryItem> experience;
};

/// The draft-and-refine loop of docs/memory.md. An attempt is `plan`, `take_reply` if the plan has a
/// question, `verify`, `review` and `record`. They are apart so that one task's model can think while
/// another's kernel runs.
class Search {
public:
    using Verify = std::function<Verdict(const Problem&, const Source& source, const std::optional<Rival>&)>;

    Search(Records& records, Crew crew, Verify verify, SearchOptions options);
    Search(const Search&) = delete;

    const Crew& crew() const { return crew_; }
    const SearchOptions& options() const { return options_; }
    const Planner& planner() const { return planner_; }

    /// Not while a review is under way.
    void reconfigure(Crew crew, const Method& method);

    tl::expected<Plan, std::string> plan(const ProblemRecord& record, const Memory::Moment& moment,
                                         const std::string& start = "") {
        return planner_.plan(records_.problem(record.problem.id), moment, start);
    }

    /// Throws CallFailure for a reply that is empty or cut off, which is no attempt.
    static void take_reply(Plan& plan, const ChatReply& reply);

    Judged verify(const ProblemRecord& record, Plan plan);

    /// Whether `verify` would call the verifier for a generator's plan, and against what.
    bool needs_verifying(const ProblemRecord& record, const Plan& plan) const;
    std::optional<Rival> rival(const ProblemRecord& record) const;

    /// The audit, and the experience. It touches nothing but `judged`, and may call models.
    void review(const Problem& problem, Judged& judged, const ChatObserver& observer,
                const std::stop_token& stop) const;

    /// Gives the reward, updates the values and stores it all.
    const Attempt& record(const ProblemRecord& record, Judged judged);

    /// Verifies an attempt's kernel again for its time, and records that as a new attempt outside the budget.
    /// It earns the reward that the first went without. Or says why there is still no time, and records
    /// nothing.
    tl::expected<const Attempt*, std::string> time_again(const std::string& problem, int number);

private:
    Verdict judge(const ProblemRecord& record, Plan& plan);

    Records& records_;
    Crew crew_;
    Verify verify_;
    SearchOptions options_;
    Planner planner_{records_, crew_, options_};
};

}  // namespace evokernel
