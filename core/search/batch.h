#pragma once

#include <set>

#include "core/records/records.h"

namespace evokernel {

struct SearchOptions {
    Method method;
    CheckSettings check;
    std::uint64_t seed = 0;
    std::map<std::string, TaskWishes> wishes;  ///< by problem

    TaskWishes wishes_for(const std::string& problem) const {
        return wishes.contains(problem) ? wishes.at(problem) : TaskWishes();
    }
    int budget_for(const std::string& problem) const {
        return wishes_for(problem).budget.value_or(method.budget);
    }
};

/// Where a problem stands in its batch. With the records, it is all that its next attempt depends on.
struct Place {
    std::string problem;
    Memory::Moment moment;  ///< at the start of its last round
    int attempts = 0;       ///< that it had by then

    /// By generator, the most that a prompt may have, if its model has refused a longer one.
    std::map<std::string, std::int64_t> prompt_tokens;
};

/// Problems that advance in rounds of one attempt each, and in one order. Their places are kept in the
/// workspace, so that the same batch goes on as if it had never been interrupted.
class Batch {
public:
    Batch(const Records& records, const SearchOptions& options) : records_(records), options_(options) {}

    /// Adds a problem, or gives one that was dismissed turns again.
    void enlist(const std::string& problem);

    /// Gives a problem no turn in later rounds.
    void dismiss(const std::string& problem) { dismissed_.insert(problem); }

    /// The problems that have a turn. The first round is the rest of the one that was interrupted, if any.
    std::vector<std::string> next_round();

    Place& place_of(const std::string& problem);

    /// Lets the rest of this round see memory as it stands now.
    void refresh_memory();

    void limit_prompts(const std::string& problem, const std::string& generator, std::int64_t tokens);

    /// For when the run ends by itself, since the user may then give the model more room.
    void forget_limits();

private:
    std::vector<std::string> interrupted_round();
    std::string identity() const;
    void save() const;

    const Records& records_;
    const SearchOptions& options_;
    std::vector<std::string> problems_;
    std::set<std::string> dismissed_;
    std::map<std::string, Place> places_;
    bool has_begun_ = false;
};

}  // namespace evokernel
