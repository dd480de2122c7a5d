#pragma once

#include <deque>

#include "core/engine/memory_row.h"
#include "core/engine/problem_record.h"
#include "core/memory/memory.h"
#include "core/workspace/workspace.h"

namespace evokernel {

/// What a workspace holds, in memory. Every change is stored before it is made here.
class Records {
public:
    Records(const fs::path& folder, Workspace::Access access, EmbedderObserver observer = {});

    const Workspace& workspace() const { return workspace_; }
    const Memory& memory() const { return memory_; }
    const std::deque<ProblemRecord>& problems() const { return problems_; }
    const ProblemRecord& problem(std::string_view id) const;
    RewardScale reward_scale(const std::string& target) const;
    MemoryRow memory_row(const MemoryItem& item, const std::string& target) const;

    /// Every attempt, oldest first.
    std::vector<const Attempt*> attempts() const;

    /// Throws InputError unless exactly one attempt's commit starts with `prefix`.
    const Attempt& attempt(std::string_view prefix) const;

    /// A problem that is already here keeps its record.
    const ProblemRecord& add(const Problem& problem);

    /// Stores an attempt with its trace and any experience, in one transaction. Each gets the commit as its
    /// origin, and the attempt's target, task and author, and an id, where it has none. An experience that
    /// nearly repeats an older one is merged into that, which keeps its text and values.
    const Attempt& add(Attempt attempt, std::vector<MemoryItem> learned);

    /// Stores a user's items, and gives their ids. One without an id is named by its content. One whose id is
    /// taken only adds its tags and targets; nothing else merges, since a user's numbers matter.
    std::vector<std::string> add(std::vector<MemoryItem> items);

    /// Stores any other change of memory. If it removes an item, no earlier Moment or pointer holds.
    void store(MemoryChange change);

    void add(const Baseline& baseline);
    void steer(const std::string& item, Steering steering);

private:
    std::size_t position_of(std::string_view problem) const;
    const Attempt& remember(Attempt attempt);
    void remember(MemoryChange change);
    void recall(StoredMemory stored);
    void place(MemoryItem item, MemoryChange& change) const;

    Workspace workspace_;
    Memory memory_;
    std::deque<ProblemRecord> problems_;
    std::vector<std::pair<std::size_t, std::size_t>> order_;  ///< each attempt's problem, and its place there
    std::map<std::string, RewardScale> reward_scales_;
};

}  // namespace evokernel
