#pragma once

#include "core/workspace/attempt_commit.h"
#include "core/workspace/journal.h"
#include "core/workspace/salvage.h"

namespace evokernel {

/// Where one attempt can still be read from.
struct FoundAttempt {
    std::string name;  ///< its commit when it was recorded
    std::string problem;
    int number = 0;
    std::int64_t sequence = 0;
    std::int64_t seconds = 0;
    std::string commit;                 ///< that gives its kernel and verdict; empty if none does
    std::vector<std::string> lost;      ///< the files that this commit lacks
    const Salvage::Row* row = nullptr;  ///< if the database has it

    bool is_intact() const { return !commit.empty() && lost.empty(); }
    bool is_lost() const { return commit.empty() && row == nullptr; }
};

/// All that a workspace's history and its database have between them.
struct Survey {
    /// Mends on the way those files of commits that the database or the journal can give again.
    Survey(const History& history, const Salvage& salvage);

    std::map<std::int64_t, JournalEntry> entries;
    std::map<std::int64_t, std::string> lost_entries;  ///< with their blobs
    std::map<std::string, Problem> problems;
    std::vector<FoundAttempt> attempts;  ///< oldest first, with no number left out
    std::vector<std::string> impostors;  ///< commits that the database takes for attempts, and that are none
    std::vector<std::string> altered;    ///< attempts whose kernel in the database is not their commit's
    std::vector<std::string> unplaced;   ///< branches with damaged commits of no known problem
    std::set<std::string> orphans;       ///< commits whose parent is damaged

    /// The number of the entry from which the journal holds all; 0 if there is none.
    std::int64_t journal_start() const;
};

}  // namespace evokernel
