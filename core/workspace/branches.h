#pragma once

#include "core/workspace/attempt_commit.h"
#include "core/workspace/database.h"

namespace evokernel {

/// The branches that follow the recorded attempts. The database says what those are. A commit of someone's
/// own that is in the way gets another branch.
class Branches {
public:
    enum class Mending {
        Missing,  ///< writes the branches that are missing
        Kept,     ///< and the refs that keep the attempts
        Moved,    ///< and takes back the branches that someone has moved
    };

    Branches(const History& history, const Database& database) : history_(history), database_(database) {}

    /// Writes the refs of an attempt that has just been recorded.
    void point_at(const Problem& problem, const Attempt& attempt);

    /// An empty `attempt` deletes the branch.
    void set_best(const Problem& problem, const std::string& attempt);

    bool are_any_missing() const { return !gaps(Mending::Missing).empty(); }
    void mend(Mending mending);

    /// What became of people's own commits and of deleted branches, since this was last asked.
    std::vector<std::string> take_news() { return std::exchange(news_, {}); }

private:
    struct Gap {
        std::string ref;
        std::string commit;
    };

    std::vector<Gap> gaps(Mending mending) const;
    std::string best_of(std::string_view problem) const;
    bool is_recorded(const std::string& commit) const;
    void claim(const std::string& ref, const std::string& commit);

    const History& history_;
    const Database& database_;
    std::vector<std::string> news_;
};

}  // namespace evokernel
