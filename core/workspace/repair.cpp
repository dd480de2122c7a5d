#include "core/workspace/repair.h"

#include <set>

#include "core/workspace/attempt_commit.h"
#include "core/workspace/schema.h"
#include "core/workspace/tables.h"
#include "core/workspace/writer_lock.h"

namespace evokernel {
namespace {

/// What an old database still gives. The history has no notes, imports, pins or baselines.
struct Salvage {
    std::vector<Problem> problems;
    std::vector<std::string> commits;
    std::vector<Baseline> baselines;
    StoredMemory memory;
    std::set<std::string> unreadable;  ///< tables
    std::string fault;

    /// Keeps the rows before the first that cannot be read.
    void try_reading(const std::string& table, const std::function<void()>& read) try {
        read();
    } catch (const Error& error) {
        unreadable.insert(table);
        if (fault.empty()) fault = trim(error.what());
    }

    void read(const Database& database) {
        using tables::into;
        try_reading("", [&] { check_pages(database); });
        try_reading("", [&] {
            tables::read_records(database, "SELECT record FROM problems ORDER BY rowid", into(problems));
        });
        try_reading("", [&] {
            tables::read_records<Attempt>(database, "SELECT record FROM outlines", [](const Attempt&) {});
        });
        try_reading("", [&] {
            tables::read_attempts(database, "1", {},
                                  [&](const Attempt& attempt) { commits.push_back(attempt.commit); });
        });
        try_reading("baselines", [&] {
            tables::read_records(database, "SELECT record FROM baselines ORDER BY sequence", into(baselines));
        });
        try_reading("items", [&] { tables::read_items(database, into(memory.items)); });
        for (auto& item : memory.items)
            try_reading("items", [&] { item.code = tables::read_code(database, item.id); });
        try_reading("", [&] { tables::read_merges(database, into(memory.merges)); });
        try_reading("updates", [&] { tables::read_updates(database, "", into(memory.updates)); });
        try_reading("steering", [&] { tables::read_steering(database, memory.steering); });
    }

    /// Format 1 has no outlines, and its items are whole records.
    void read_format_1(const Database& database) {
        try_reading("", [&] { check_pages(database); });
        try_reading("items", [&] {
            tables::read_records(database, "SELECT record FROM items ORDER BY sequence",
                                 tables::into(memory.items));
        });
        auto items = std::exchange(memory.items, {});
        const auto copy = database.in_memory();
        try_reading("", [&] { migrate(copy); });
        read(copy);
        memory.items = std::move(items);
    }
};

Salvage salvage_from(const fs::path& file) {
    Salvage salvage;
    const auto give_up = [&](std::string fault) {
        return Salvage{.unreadable = {"baselines", "items", "updates", "steering"},
                       .fault = std::move(fault)};
    };
    if (!fs::exists(file)) return give_up(file.string() + " is missing");
    try {
        const Database database(file);
        const int format = format_of(database, file);
        if (format == 0) return give_up(file.string() + " is empty");
        format == 1 ? salvage.read_format_1(database) : salvage.read(database);
    } catch (const EnvironmentError& error) {
        return give_up(std::string(trim(error.what())));
    }
    return salvage;
}

/// The history's attempts, oldest first. Commits of format 1 tell their order only by their time.
std::vector<std::string> attempts_in(const History& history, const std::vector<std::string>& known) {
    std::set<std::string> commits(known.begin(), known.end());
    for (auto& tip : history.tips()) commits.insert(std::move(tip));
    std::set<std::tuple<std::int64_t, std::int64_t, int, std::string>> ordered;
    for (const auto& commit : commits) {
        if (const auto found = AttemptCommit::read(history, commit))
            ordered.emplace(found->sequence, found->seconds, found->attempt.number, commit);
    }
    std::vector<std::string> in_order;
    in_order.reserve(ordered.size());
    for (const auto& [sequence, seconds, number, commit] : ordered) in_order.push_back(commit);
    return in_order;
}

/// Writes each problem, item, merge and update once, however often it is offered.
class Rebuilder {
public:
    explicit Rebuilder(const Database& database) : database_(database) {}

    void add(const Problem& problem) {
        if (is_new("problem " + problem.id)) tables::write(database_, problem);
    }

    void add(MemoryChange change) {
        std::erase_if(change.added, [&](const MemoryItem& item) { return !is_new("item " + item.id); });
        std::erase_if(change.merged,
                      [&](const Merge& merge) { return !is_new(merge.into + to_json_text(merge.item)); });
        std::erase_if(change.updates, [&](const LoggedUpdate& line) {
            return !is_new(fmt::format("{} {} {} {}", line.commit, line.update.item,
                                       name_of(line.update.stage), line.update.target));
        });
        tables::write(database_, change);
    }

private:
    bool is_new(std::string key) { return written_.insert(std::move(key)).second; }

    const Database& database_;
    std::set<std::string> written_;
};

void fill(const Database& database, const History& history, const std::vector<std::string>& commits,
          Salvage salvage, Repair& repair) {
    Rebuilder rebuilder(database);
    for (const auto& problem : salvage.problems) rebuilder.add(problem);
    // What was salvaged comes first, since it has imports in their places.
    const bool has_all_items = !salvage.unreadable.contains("items");
    const std::set<std::string> known_commits(salvage.commits.begin(), salvage.commits.end());
    std::set<std::string> lost_code;
    for (const auto& item : salvage.memory.items) {
        if (item.code.empty()) lost_code.insert(item.id);
    }
    rebuilder.add(MemoryChange{.added = std::move(salvage.memory.items),
                               .merged = std::move(salvage.memory.merges),
                               .updates = std::move(salvage.memory.updates)});
    std::size_t without_items = 0;
    for (const auto& commit : commits) {
        auto [problem, attempt, learned, sequence, seconds] = AttemptCommit::read(history, commit).value();
        rebuilder.add(problem);
        tables::write(database, attempt);
        // An item that a readable table lacks was removed on purpose.
        if (has_all_items && known_commits.contains(commit)) learned.added.clear();
        for (const auto& item : learned.added) {
            if (lost_code.contains(item.id)) tables::write(database, MemoryChange{.added = {item}});
        }
        rebuilder.add(std::move(learned));
        without_items += sequence == 0 && !has_all_items ? 1 : 0;
    }
    for (const auto& baseline : salvage.baselines) {
        if (database.integer("SELECT count(*) FROM problems WHERE id = ?", {baseline.problem}) > 0)
            tables::write(database, baseline);
    }
    for (const auto& [item, steering] : salvage.memory.steering) tables::write(database, item, steering);
    if (without_items > 0)
        repair.losses.push_back(fmt::format(
            "{} attempts were committed in format 1, without their traces and experiences.", without_items));
}

fs::path keep_copy(const fs::path& file) {
    fs::path copy;
    for (int number = 1; copy.empty() || fs::exists(copy); ++number)
        copy = fmt::format("{}.damaged-{}", file.string(), number);
    fs::copy_file(file, copy);
    if (fs::exists(file.string() + "-wal")) fs::copy_file(file.string() + "-wal", copy.string() + "-wal");
    return copy;
}

void note_losses(const std::set<std::string>& unreadable, Repair& repair) {
    for (const auto& [table, loss] : std::map<std::string, std::string>{
             {"items", "Notes, documents and imported items may be missing: add or import them again."},
             {"updates", "Values that came from a pack may be missing: import it again."},
             {"steering", "Pins and bans may be missing."},
             {"baselines", "Timings against PyTorch may be missing; the next run takes them again."}}) {
        if (unreadable.contains(table)) repair.losses.push_back(loss);
    }
}

}  // namespace

Repair repair_workspace(const fs::path& folder) {
    if (!fs::exists(folder / "history.git" / "HEAD"))
        throw InputError("{} has no history.git to repair it from", folder.string());
    const auto lock = writer_lock(folder);
    const auto file = folder / "workspace.db";
    auto salvage = salvage_from(file);
    const History history(folder / "history.git");
    const auto commits = attempts_in(history, salvage.commits);
    Repair repair{.fault = salvage.fault, .attempts = commits.size()};
    if (repair.fault.empty() && commits.size() > salvage.commits.size())
        repair.fault = fmt::format("the history has {} attempts that the database lacks",
                                   commits.size() - salvage.commits.size());
    if (repair.fault.empty()) return repair;

    note_losses(salvage.unreadable, repair);
    const TemporaryFolder aside(folder);
    {
        const Database database(aside.path() / "workspace.db");
        migrate(database);
        database.transaction([&] { fill(database, history, commits, std::move(salvage), repair); });
        repair.items = static_cast<std::size_t>(database.integer("SELECT count(*) FROM items"));
        repair.updates = static_cast<std::size_t>(database.integer("SELECT count(*) FROM value_updates"));
        database.execute("PRAGMA journal_mode = DELETE");  // so that it is all in one file, or this fails
        database.execute("PRAGMA journal_mode = WAL");
    }
    if (fs::exists(file)) repair.kept = keep_copy(file);
    for (const auto* suffix : {"-wal", "-shm"}) fs::remove(file.string() + suffix);
    fs::rename(aside.path() / "workspace.db", file);
    return repair;
}

}  // namespace evokernel
