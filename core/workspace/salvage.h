#pragma once

#include <set>

#include "core/workspace/contents.h"
#include "core/workspace/database.h"
#include "core/workspace/history.h"

namespace evokernel {

/// What a database that may be damaged still gives.
struct Salvage {
    struct Row {
        std::string commit;
        std::string problem;
        int number = 0;
        std::int64_t sequence = 0;
    };

    /// Changes nothing, whatever the file's format.
    Salvage(const fs::path& file, const History& history);

    bool has_all(const std::string& table) const { return !unreadable.contains(table); }

    void try_reading(const std::string& table, const std::function<void()>& read);

    /// The whole of one of `attempts`.
    Attempt attempt(const Row& row) const;

    std::optional<Database> database;
    std::vector<Problem> problems;
    std::vector<Row> attempts;
    std::vector<Baseline> baselines;
    StoredMemory memory;  ///< with the items' code
    std::vector<Revocation> revocations;
    std::int64_t last_entry = 0;       ///< of the journal
    std::set<std::string> unreadable;  ///< tables, of which only some rows are here
    std::string fault;                 ///< the first that was met

private:
    void read_tables(const History& history);
};

}  // namespace evokernel
