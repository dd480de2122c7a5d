#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/base/descriptor.h"
#include "core/workspace/contents.h"
#include "core/workspace/settings.h"

namespace evokernel {

class Branches;
class Database;
class History;
struct JournalEntry;

/// A folder with evokernel.toml, workspace.db and history.git. Any number may read it while one writes.
class Workspace {
public:
    enum class Access { Read, Write };
    using EachAttempt = std::function<void(Attempt)>;

    /// Creates the workspace if it is missing, and finishes what a killed run left undone. A writer migrates
    /// an older format; a reader leaves its files as they are.
    Workspace(const fs::path& folder, Access access);
    ~Workspace();

    /// Whether it is there, and this user can only read it.
    static bool is_read_only(const fs::path& folder);

    const fs::path& folder() const { return folder_; }
    const Settings& settings() const { return settings_; }

    /// Where a batch keeps its place in its round. A person's change of memory or of a kernel removes it, so
    /// that the next run sees that change at once.
    fs::path round_file() const { return folder_ / "round.json"; }

    Contents load() const;
    StoredMemory load_memory() const;

    /// The updates that count, of all items or of one.
    std::vector<LoggedUpdate> value_log(const std::string& item = "") const;
    std::string code_of(const std::string& item) const;

    /// Of the workspace's first `count` attempts, those of one problem or, if that is empty, all. Oldest
    /// first.
    void read_attempts(const std::string& problem, const EachAttempt& each,
                       std::int64_t count = INT64_MAX) const;
    void read_outlines(const std::string& problem, const EachAttempt& each,
                       std::int64_t count = INT64_MAX) const;

    /// Throws InputError unless exactly one attempt's commit starts with `prefix`.
    Attempt attempt(std::string_view prefix) const;

    void add(const Problem& problem) const;

    /// Commits the attempt, giving it its hash, then stores it with its updates and what was learned from it
    /// in one transaction. `learned` gets the commit as its origin, and the attempt's updates. If this
    /// throws, nothing was recorded.
    void record(const Problem& problem, std::string_view candidate_file, Attempt& attempt,
                MemoryChange& learned) const;

    void store(const MemoryChange& change) const;

    void save(const Baseline& baseline) const;
    void steer(const ItemSteering& steering) const;

    /// Stores attempts as a revocation leaves them, withdraws their rewards, and retires what was learned
    /// from the revoked ones. `best` is the commit of the problem's best kernel now, if it has one.
    void revoke(const Revocation& revocation, const Problem& problem, const std::vector<Attempt>& revised,
                const std::string& best) const;

    /// The revocations that the history has and the database lacks, as after a kill or a repair.
    std::vector<Revocation> unfinished_revocations() const;

    /// What the user should be told of their own commits and branches, since this was last asked.
    std::vector<std::string> take_news() const;

private:
    void mend_history() const;
    void enter(JournalEntry entry, const std::function<void()>& change) const;

    fs::path folder_;
    Descriptor writer_lock_;
    std::unique_ptr<Database> database_;
    Settings settings_;
    std::unique_ptr<History> history_;
    std::unique_ptr<Branches> branches_;
    mutable bool history_lags_ = true;  ///< the last attempt or change may lack its refs
};

}  // namespace evokernel
