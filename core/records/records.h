#pragma once

#include "core/domain/memory_item.h"
#include "core/memory/memory.h"
#include "core/records/attempt_store.h"
#include "core/workspace/workspace.h"

namespace evokernel {

/// What a workspace holds, in memory. Every change is stored before it is made here. Attempts and items' code
/// are read on demand, and what has gone long unused may be back in outline after the next `add`.
class Records {
public:
    Records(const fs::path& folder, Workspace::Access access, EmbedderObserver observer = {});
    Records(const Records&) = delete;

    const Workspace& workspace() const { return workspace_; }
    const Memory& memory() const { return memory_; }

    RewardScale reward_scale(const std::string& target) const;
    MemoryRow memory_row(const MemoryItem& item, const std::string& target) const;

    /// With their attempts whole. For all problems that takes long, in a large workspace.
    const ProblemRecord& problem(std::string_view id) const { return store_.record(id, Detail::Whole); }
    const std::deque<ProblemRecord>& problems() const { return store_.records(Detail::Whole); }

    /// The same records, with their attempts at least in outline.
    const ProblemRecord& outline(std::string_view id) const { return store_.record(id, Detail::Outline); }
    const std::deque<ProblemRecord>& outlines() const { return store_.records(Detail::Outline); }

    /// Every attempt, oldest first.
    std::vector<const Attempt*> attempts() const { return store_.attempts(Detail::Whole); }
    std::vector<const Attempt*> attempt_outlines() const { return store_.attempts(Detail::Outline); }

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

    /// Replaces what an item says, a seed's too. Its kind, origin, steering and values stay.
    void edit(MemoryItem item);

    /// Declares a pass false, replays the values without it, and retires what was learned from it. Gives the
    /// attempts that this changed. No earlier Moment or pointer to an item holds.
    std::vector<Attempt> revoke(std::string_view attempt, const std::string& reason);

    void add(const Baseline& baseline);
    void steer(const std::string& item, Steering steering, const Reach& reach = {});

private:
    using Detail = AttemptStore::Detail;

    std::vector<Attempt> revoke(const Revocation& revocation);
    void recall(Contents& contents);
    void remember(MemoryChange change);
    void recall(StoredMemory stored);

    Workspace workspace_;
    Memory memory_;
    mutable AttemptStore store_{workspace_};
    std::map<std::string, RewardScale> reward_scales_;
};

}  // namespace evokernel
