#pragma once

#include <functional>

#include "core/workspace/contents.h"
#include "core/workspace/database.h"
#include "core/workspace/history.h"

namespace evokernel {

/// A change of a workspace that is no attempt.
struct JournalEntry {
    std::vector<Problem> problems;
    std::vector<Baseline> baselines;
    MemoryChange memory;
    std::vector<ItemSteering> steering;
    std::vector<Revocation> revocations;
    std::int64_t after = 0;  ///< the sequence of the workspace's last attempt at the time
    bool is_whole = false;   ///< it holds all but the attempts, so that no earlier entry is needed

    /// The items whose code is left out, since it is the kernel of the attempt that they came from.
    std::set<std::string> with_kernel;
};

/// Keeps those changes in the history, so that a database can be rebuilt from it. Each is a blob with a
/// numbered ref: git keeps it, no log shows it, and damage to one costs no other.
class Journal {
public:
    Journal(const History& history, const Database& database) : history_(history), database_(database) {}

    /// The blobs of the history's entries, by number.
    static std::map<std::int64_t, std::string> blobs_in(const History& history);

    /// Nothing if it is damaged.
    static std::optional<JournalEntry> read(const History& history, const std::string& blob);

    /// Stores `entry`, with one transaction in which `change` makes it in the database. It needs `mend` or
    /// `keep_last` afterwards.
    void enter(JournalEntry entry, const std::function<void()>& change) const;

    /// Gives the last entry its ref.
    void keep_last() const;

    /// Whether the history has entries that the database lacks.
    bool is_ahead() const;

    /// Gives every entry its ref, and enters the whole if one is lost.
    void mend() const;

    /// Enters all that the database holds, and forgets the earlier entries that are lost.
    void enter_whole() const;

private:
    std::int64_t last() const { return database_.integer("SELECT max(sequence) FROM journal"); }

    const History& history_;
    const Database& database_;
};

/// A revocation is a tag on its attempt.
void tag_revocation(const History& history, const Revocation& revocation);
std::vector<Revocation> tagged_revocations(const History& history);

/// Those that a database has carried out.
std::vector<Revocation> revocations_in(const Database& database, const History& history);

}  // namespace evokernel
