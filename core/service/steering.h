#pragma once

#include "core/records/problem_record.h"
#include "core/search/plan.h"

namespace evokernel {

/// What a person wants of one problem's next attempt.
struct Guidance {
    std::string start;        ///< the commit to refine, if they chose one
    std::string note;         ///< for the prompt
    std::size_t changes = 0;  ///< how many of the run's changes this problem has felt
};

/// Keeps a person's steering until an attempt has been recorded with it, so that a failed call or a stop
/// loses none.
struct PendingSteering {
    /// Notes in `plan` all that is new to its problem, adds any note to its prompt, and gives what it obeys.
    Guidance apply(const ProblemRecord& record, Plan& plan);

    /// An attempt that obeyed `followed` is on record. Whatever was asked since then stays.
    void fulfil(const std::string& problem, const Guidance& followed);

    std::map<std::string, Guidance> guidance;  ///< by problem
    std::vector<Intervention> changes;         ///< that hold for every problem from then on
    bool holds_prompts = false;
};

/// Replaces the prompt. An item that is no longer in it earns no credit.
void replace_prompt(Plan& plan, const std::string& text);

}  // namespace evokernel
