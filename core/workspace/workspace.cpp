#include "core/workspace/workspace.h"

#include <unistd.h>

#include "core/workspace/attempt_commit.h"
#include "core/workspace/branches.h"
#include "core/workspace/history_upkeep.h"
#include "core/workspace/journal.h"
#include "core/workspace/migrations.h"
#include "core/workspace/tables.h"
#include "core/workspace/writer_lock.h"

namespace evokernel {
namespace {

/// Checking every page of a larger database would keep a run waiting.
constexpr std::uintmax_t kLargestChecked = 32 << 20;

fs::path created(const fs::path& folder) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) throw InputError("{}: it cannot be a workspace: {}", folder.string(), failure.message());
    return fs::canonical(folder);
}

std::string repair_advice(const fs::path& folder) {
    return fmt::format("Nothing was changed; `evokernel repair --workspace {}` rebuilds it from the history",
                       folder.string());
}

Database open_database(const fs::path& folder, Workspace::Access access) {
    const auto file = folder / "workspace.db";
    const bool has_history = History::has_refs(folder / "history.git");
    if (has_history && !fs::exists(file))
        throw EnvironmentError("{} is missing. {}", file.string(), repair_advice(folder));
    auto database = Workspace::is_read_only(folder) ? Database::without_writing(file, repair_advice(folder))
                                                    : Database(file, repair_advice(folder));
    const int format = format_of(database, file);
    if (format == 0 && has_history) database.report_damage("it is empty, though the history is not");
    const bool writes = access == Workspace::Access::Write;
    if (writes && (format < kWorkspaceFormat || fs::file_size(file) <= kLargestChecked))
        check_pages(database);
    database.execute("PRAGMA synchronous = EXTRA");
    if (format == kWorkspaceFormat) return database;
    if (format > 0 && !writes) database = database.in_memory();
    migrate(database);
    return database;
}

Settings open_settings(const fs::path& folder) {
    const auto file = folder / "evokernel.toml";
    if (!fs::exists(file)) {
        if (Workspace::is_read_only(folder)) return {};
        write_file(file, Settings::template_text());
    }
    return Settings::read(file);
}

Descriptor lock_for(const fs::path& folder, Workspace::Access access) {
    if (access == Workspace::Access::Read) return {};
    if (Workspace::is_read_only(folder))
        throw EnvironmentError("{} is read-only. To change it, copy it and name the copy with --workspace",
                               folder.string());
    return writer_lock(folder);
}

}  // namespace

Workspace::Workspace(const fs::path& folder, Access access)
    : folder_(created(folder)),
      writer_lock_(lock_for(folder_, access)),
      database_(std::make_unique<Database>(open_database(folder_, access))),
      settings_(open_settings(folder_)),
      history_(std::make_unique<History>(folder_ / "history.git")),
      branches_(std::make_unique<Branches>(*history_, *database_)) {
    try {
        if (writer_lock_) {
            mend_history();
        } else if (!is_read_only(folder_) && !has_writer(folder_) && branches_->are_any_missing()) {
            if (const auto lock = try_writer_lock(folder_)) branches_->mend(Branches::Mending::Missing);
        }
    } catch (const EnvironmentError&) {
        return;  // a full disk or a damaged history must not keep it from being read, and a write tries again
    }
}

Workspace::~Workspace() = default;

bool Workspace::is_read_only(const fs::path& folder) {
    const auto is_closed = [](const fs::path& path) {
        return fs::exists(path) && access(path.c_str(), W_OK) != 0;
    };
    return is_closed(folder) || is_closed(folder / "workspace.db") || is_closed(folder / "history.git");
}

/// The database says what has been recorded, and the refs follow.
void Workspace::mend_history() const {
    if (!history_lags_) return;
    const Journal journal(*history_, *database_);
    if (journal.is_ahead()) database_->report_damage("it lacks changes that the history has");
    branches_->mend(Branches::Mending::Kept);
    journal.mend();
    history_lags_ = false;
}

void Workspace::enter(JournalEntry entry, const std::function<void()>& change) const {
    mend_history();
    if (entry.baselines.empty() && entry.problems.empty()) fs::remove(round_file());
    const Journal journal(*history_, *database_);
    journal.enter(std::move(entry), change);
    try {
        journal.keep_last();
    } catch (const std::exception&) {
        history_lags_ = true;  // the change is made all the same, and the next one meets the fault
    }
}

std::vector<std::string> Workspace::take_news() const { return branches_->take_news(); }

Contents Workspace::load() const {
    Contents contents;
    database_->transaction([&] {
        tables::read_records(*database_, "SELECT record FROM problems ORDER BY rowid",
                             tables::into(contents.problems));
        tables::read_records(*database_, "SELECT record FROM baselines ORDER BY sequence",
                             tables::into(contents.baselines));
        contents.memory = load_memory();
        database_->execute("SELECT target, raw FROM refining_rewards ORDER BY sequence", {},
                           [&](const Database::Row& row) {
                               contents.refining_rewards[std::string(row.text(0))].push_back(row.number(1));
                           });
        contents.attempts = database_->integer("SELECT max(sequence) FROM attempts");
    });
    return contents;
}

StoredMemory Workspace::load_memory() const {
    StoredMemory memory{.updates = value_log()};
    memory.items.reserve(static_cast<std::size_t>(database_->integer("SELECT count(*) FROM items")));
    tables::read_items(*database_, tables::into(memory.items));
    tables::read_merges(*database_, tables::into(memory.merges));
    tables::read_steering(*database_, tables::into(memory.steering));
    return memory;
}

std::vector<LoggedUpdate> Workspace::value_log(const std::string& item) const {
    std::vector<LoggedUpdate> log;
    tables::read_updates(*database_, item, tables::into(log));
    return log;
}

std::string Workspace::code_of(const std::string& item) const { return tables::read_code(*database_, item); }

void Workspace::read_attempts(const std::string& problem, const EachAttempt& each, std::int64_t count) const {
    tables::read_attempts(*database_, problem.empty() ? "sequence <= ?2" : "problem = ?1 AND sequence <= ?2",
                          {problem, count}, each);
}

void Workspace::read_outlines(const std::string& problem, const EachAttempt& each, std::int64_t count) const {
    tables::read_records(*database_,
                         problem.empty()
                             ? "SELECT record FROM outlines WHERE sequence <= ?2 ORDER BY sequence"
                             : "SELECT record FROM outlines WHERE sequence IN (SELECT sequence FROM attempts "
                               "WHERE problem = ?1 AND sequence <= ?2) ORDER BY sequence",
                         each, {problem, count});
}

Attempt Workspace::attempt(std::string_view prefix) const {
    constexpr auto kStartsWith = "git_commit >= ?1 AND git_commit < ?1 || '~'";
    const auto count = database_->integer(
        fmt::format("SELECT count(*) FROM attempts WHERE {}", kStartsWith).c_str(), {prefix});
    if (count == 0)
        throw InputError("{} has no attempt '{}'; `evokernel log` lists them", folder_.string(), prefix);
    if (count > 1) throw InputError("{} attempts start with '{}'; give more of the commit", count, prefix);
    std::vector<Attempt> found;
    tables::read_attempts(*database_, kStartsWith, {prefix}, tables::into(found));
    return std::move(found.at(0));
}

void Workspace::add(const Problem& problem) const {
    enter({.problems = {problem}}, [&] { tables::write(*database_, problem); });
}

void Workspace::record(const Problem& problem, std::string_view candidate_file, Attempt& attempt,
                       MemoryChange& learned) const {
    mend_history();
    const auto other = AttemptCommit::read(
        *history_, history_->branch(branches_of(problem) + std::to_string(attempt.number)));
    if (other && !may_precede_its_row(*other) && other->attempt.problem == problem.id &&
        other->attempt.number == attempt.number)
        database_->report_damage("it lacks attempts that the history has");
    if (attempt.by_hand()) fs::remove(round_file());
    const auto sequence = database_->integer("SELECT max(sequence) FROM attempts") + 1;
    commit_attempt(*history_, problem, candidate_file, sequence, attempt, learned);
    database_->transaction(
        [&] {
            tables::write(*database_, attempt);
            tables::write(*database_, learned);
        },
        Database::Lock::AtOnce);
    try {
        branches_->point_at(problem, attempt);
        if (sequence % settings_.pack_every == 0) pack_history(*history_);
    } catch (const std::exception&) {
        history_lags_ = true;  // the attempt is recorded all the same, and the next one meets the fault
    }
}

void Workspace::store(const MemoryChange& change) const {
    if (change.added.empty() && change.merged.empty() && change.removed.empty() && change.updates.empty())
        return;
    enter({.memory = change}, [&] { tables::write(*database_, change); });
}

void Workspace::save(const Baseline& baseline) const {
    enter({.baselines = {baseline}}, [&] { tables::write(*database_, baseline); });
}

void Workspace::steer(const ItemSteering& steering) const {
    enter({.steering = {steering}}, [&] { tables::write(*database_, steering); });
}

void Workspace::revoke(const Revocation& revocation, const Problem& problem,
                       const std::vector<Attempt>& revised, const std::string& best) const {
    mend_history();
    tag_revocation(*history_, revocation);
    branches_->set_best(problem, best);
    const auto store = [&] {
        database_->execute("INSERT INTO revocations VALUES (?, ?)", {revocation.commit, revocation.reason});
        for (const auto& attempt : revised) {
            tables::write(*database_, attempt);
            if (!attempt.reward)
                database_->execute("INSERT OR IGNORE INTO withdrawn_rewards VALUES (?)", {attempt.commit});
            if (!attempt.revoked) continue;
            database_->execute(
                "INSERT INTO steering (item, state) SELECT id, 'retired' FROM items WHERE origin = ?",
                {attempt.commit});
            database_->execute("DELETE FROM merges WHERE json_extract(record, '$.origin') = ?",
                               {attempt.commit});
        }
    };
    enter({.revocations = {revocation}}, store);
}

std::vector<Revocation> Workspace::unfinished_revocations() const {
    auto unfinished = tagged_revocations(*history_);
    std::erase_if(unfinished, [&](const Revocation& revocation) {
        return database_->integer(
                   "SELECT count(*) FROM attempts WHERE git_commit = ? AND git_commit NOT IN "
                   "(SELECT git_commit FROM revocations)",
                   {revocation.commit}) == 0;
    });
    return unfinished;
}

}  // namespace evokernel
