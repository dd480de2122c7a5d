#pragma once

#include <deque>
#include <unordered_map>

#include "core/records/problem_record.h"
#include "core/workspace/workspace.h"

namespace evokernel {

/// A workspace's problems, whose attempts are read when they are asked for, whole or in outline. A record
/// stays at its address, and so do its attempts until it gains one.
class AttemptStore {
public:
    enum class Detail { None, Outline, Whole };

    explicit AttemptStore(const Workspace& workspace) : workspace_(workspace) {}

    /// `attempts` is how many the workspace had then. Any that another process adds later stay unseen.
    void open(std::vector<Problem> problems, std::int64_t attempts);

    bool contains(const std::string& problem) const { return positions_.contains(problem); }

    /// With at least this detail. Throws InputError if there is no such problem.
    ProblemRecord& record(std::string_view problem, Detail detail);
    const std::deque<ProblemRecord>& records(Detail detail);

    /// Oldest first.
    std::vector<const Attempt*> attempts(Detail detail);

    void add(Problem problem);
    const Attempt& add(Attempt attempt);

    /// If many attempts are whole, turns those of the problems that have gone longest unused into outlines.
    void lighten();

private:
    std::size_t position_of(std::string_view problem) const;
    void list_all();

    const Workspace& workspace_;
    std::int64_t count_ = 0;
    std::deque<ProblemRecord> records_;
    std::vector<Detail> details_;
    std::unordered_map<std::string, std::size_t> positions_;
    std::deque<std::size_t> whole_;  ///< the last used last

    /// Each attempt's problem, and its place there, once they have been listed.
    std::optional<std::vector<std::pair<std::size_t, std::size_t>>> order_;
};

}  // namespace evokernel
