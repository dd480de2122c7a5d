#include "core/workspace/migrations.h"

#include <nlohmann/json.hpp>

#include <deque>

#include "core/workspace/tables.h"

namespace evokernel {
namespace {

constexpr auto kFormat1 = R"(
CREATE TABLE problems (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE attempts (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL UNIQUE, problem TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE items (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE merges (sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE value_updates (
    sequence INTEGER PRIMARY KEY, git_commit TEXT NOT NULL, item TEXT NOT NULL, stage TEXT NOT NULL,
    target TEXT NOT NULL, reward REAL NOT NULL, rate REAL NOT NULL, is_visit INTEGER NOT NULL);
CREATE TABLE baselines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE steering (item TEXT PRIMARY KEY, state TEXT NOT NULL);
)";

/// An item's `code` is null where it is the source of the attempt that is its origin.
constexpr auto kFormat2 = R"(
CREATE TABLE IF NOT EXISTS merges (sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, record TEXT NOT NULL);
ALTER TABLE attempts ADD COLUMN source TEXT NOT NULL DEFAULT '';
CREATE INDEX attempts_by_problem ON attempts (problem);
CREATE TABLE outlines (sequence INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE refining_rewards (sequence INTEGER PRIMARY KEY, target TEXT NOT NULL, raw REAL NOT NULL);
ALTER TABLE items RENAME TO items_1;
CREATE TABLE items (
    sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, targets TEXT NOT NULL,
    tags TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, origin TEXT NOT NULL, task TEXT NOT NULL,
    author TEXT NOT NULL, rest TEXT NOT NULL, code TEXT);
CREATE INDEX value_updates_by_item ON value_updates (item);
CREATE TABLE revocations (git_commit TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE withdrawn_rewards (git_commit TEXT PRIMARY KEY);
)";

/// What is there already becomes an entry that the history lacks, so that the whole is entered.
constexpr auto kFormat3 = R"(
CREATE TABLE journal (sequence INTEGER PRIMARY KEY, git_blob TEXT NOT NULL);
INSERT INTO journal SELECT 1, '' WHERE EXISTS (
    SELECT 1 FROM problems UNION ALL SELECT 1 FROM items UNION ALL SELECT 1 FROM merges
    UNION ALL SELECT 1 FROM value_updates UNION ALL SELECT 1 FROM steering);
PRAGMA user_version = 3;
)";

constexpr auto kFormat5 = R"(
ALTER TABLE steering RENAME TO steering_4;
CREATE TABLE steering (
    sequence INTEGER PRIMARY KEY, item TEXT NOT NULL, state TEXT NOT NULL, task TEXT NOT NULL DEFAULT '',
    target TEXT NOT NULL DEFAULT '');
INSERT INTO steering (item, state) SELECT item, state FROM steering_4;
DROP TABLE steering_4;
PRAGMA user_version = 5;
)";

/// Shows an older table of steering as today's, without writing to a file that may be damaged.
constexpr auto kSteeringAsFormat5 = R"(
CREATE TEMP VIEW steering AS SELECT rowid AS sequence, item, state, '' AS task, '' AS target FROM main.steering;
)";

constexpr auto kFormat6 = R"(
ALTER TABLE value_updates ADD COLUMN evidence TEXT NOT NULL DEFAULT '';
PRAGMA user_version = 6;
)";

constexpr auto kUpdatesAsFormat6 = R"(
CREATE TEMP VIEW value_updates AS SELECT *, '' AS evidence FROM main.value_updates;
)";

void migrate_to_2(const Database& database) {
    database.execute_script(kFormat2);
    const auto last = database.integer("SELECT max(sequence) FROM attempts");
    for (std::int64_t sequence = 1; sequence <= last; ++sequence) {
        std::vector<Attempt> found;
        tables::read_records(database, "SELECT record FROM attempts WHERE sequence = ?", tables::into(found),
                             {sequence});
        for (const auto& attempt : found) tables::write(database, attempt);
    }
    tables::read_records<MemoryItem>(
        database, "SELECT record FROM items_1 ORDER BY sequence",
        [&](MemoryItem item) { tables::write(database, MemoryChange{.added = {std::move(item)}}); });
    database.execute_script("DROP TABLE items_1; PRAGMA user_version = 2");
}

}  // namespace

int format_of(const Database& database, const fs::path& file) {
    const auto format = static_cast<int>(database.integer("PRAGMA user_version"));
    if (format > kWorkspaceFormat) {
        throw InputError("{}: this is format {}, from a newer EvoKernel; this one reads up to format {}",
                         file.string(), format, kWorkspaceFormat);
    }
    return format;
}

void migrate(const Database& database) {
    // Format 2 had a write-ahead log, which neither works between machines nor can be read without writing.
    database.execute("PRAGMA journal_mode = DELETE");
    // Another command may be creating the same workspace, so the format is read under the lock.
    database.transaction(
        [&] {
            const auto format = database.integer("PRAGMA user_version");
            if (format < 1) database.execute_script(kFormat1);
            if (format < 2) migrate_to_2(database);
            if (format < 3) database.execute_script(kFormat3);
            // From format 4 reasons are types, and from 5 schedules are steps. An older record is converted
            // when it is read.
            if (format < 5) database.execute_script(kFormat5);
            if (format < 6) database.execute_script(kFormat6);
        },
        Database::Lock::AtOnce);
}

void check_pages(const Database& database) {
    database.execute("PRAGMA quick_check(1)", {}, [&](const Database::Row& row) {
        if (row.text(0) != "ok") database.report_damage(replace_all(std::string(row.text(0)), "\n", " "));
    });
}

void salvage_format(int format, Salvage& salvage, const std::function<void()>& read_tables) {
    auto& database = *salvage.database;
    // Format 1 has no outlines, and its items are whole records.
    std::vector<MemoryItem> items;
    if (format == 1) {
        salvage.try_reading("items", [&] {
            tables::read_records(database, "SELECT record FROM items ORDER BY sequence", tables::into(items));
        });
        salvage.try_reading("", [&] { migrate(database = database.in_memory()); });
    } else {
        if (format < 5) salvage.try_reading("steering", [&] { database.execute_script(kSteeringAsFormat5); });
        if (format < 6) salvage.try_reading("updates", [&] { database.execute_script(kUpdatesAsFormat6); });
    }
    read_tables();
    if (format == 1) salvage.memory.items = std::move(items);
    if (format >= 3)
        salvage.try_reading(
            "", [&] { salvage.last_entry = database.integer("SELECT max(sequence) FROM journal"); });
}

/// Seals came with format 3. A commit on top of an attempt has that attempt's record, which names another
/// parent.
bool is_attempt_without_seal(const History::Header& header, const Attempt& attempt, const Json& learned) {
    return !learned.contains("sealed") && header.parent == attempt.parent;
}

/// Format 1 wrote the branch first, and gave a commit no sequence.
bool may_precede_its_row(const AttemptCommit& commit) { return commit.sequence == 0; }

/// Commits of format 1 tell their order only by their time. Within a problem, the numbers decide.
void order_attempts(std::vector<FoundAttempt>& attempts) {
    std::map<std::string, std::deque<FoundAttempt>> by_problem;
    for (const auto& attempt : attempts) by_problem[attempt.problem].push_back(attempt);
    std::ranges::stable_sort(attempts, {},
                             [](const auto& each) { return std::pair(each.sequence, each.seconds); });
    for (auto& place : attempts) {
        auto& own = by_problem[place.problem];
        place = std::move(own.front());
        own.pop_front();
    }
}

std::vector<std::string> losses_without_journal(const Salvage& salvage, const Survey& survey) {
    std::vector<std::string> losses;
    // Before format 3, only the database had these.
    for (const auto& [table, loss] : std::map<std::string, std::string>{
             {"items", "Notes, documents and imported items may be missing: add or import them again."},
             {"updates", "Values that came from a pack may be missing: import it again."},
             {"steering", "Pins and bans may be missing."},
             {"baselines", "Timings against PyTorch may be missing; the next run takes them again."}}) {
        if (!salvage.has_all(table)) losses.push_back(loss);
    }
    const auto without_items = std::ranges::count_if(
        survey.attempts, [](const auto& each) { return each.sequence == 0 && !each.is_lost(); });
    if (without_items > 0 && !salvage.has_all("items"))
        losses.push_back(fmt::format(
            "{} attempts were committed in format 1, without their traces and experiences.", without_items));
    return losses;
}

}  // namespace evokernel
