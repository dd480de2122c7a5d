#include "core/workspace/rebuild.h"

#include "core/workspace/tables.h"

namespace evokernel {
namespace {

/// Lays the history's changes, in their order, over what was salvaged. A table that was read whole takes only
/// those that its database had not seen, since what it lacks of the others was removed on purpose.
class Rebuilder {
public:
    Rebuilder(const Database& database, const History& history, const Salvage& salvage, const Survey& survey)
        : database_(database), history_(history), salvage_(salvage), survey_(survey) {}

    void add_salvaged() {
        for (const auto& problem : salvage_.problems) add(problem);
        for (const auto& baseline : salvage_.baselines) add(baseline);
        const auto& memory = salvage_.memory;
        auto items = memory.items;
        for (auto& item : items) {
            if (item.kind == ItemKind::Trace && std::ranges::count(survey_.altered, item.origin) > 0)
                item.code = source_in(history_.tree(commit_holding(history_, item.origin)).files).text();
        }
        add({.added = std::move(items), .merged = memory.merges, .updates = memory.updates}, false);
        for (const auto& steering : memory.steering) tables::write(database_, steering);
    }

    void add(const JournalEntry& entry, bool was_seen) {
        for (const auto& problem : entry.problems) add(problem);
        for (const auto& baseline : entry.baselines) add(baseline);
        auto change = entry.memory;
        for (auto& item : change.added) {
            if (!entry.with_kernel.contains(item.id)) continue;
            database_.execute("SELECT source FROM attempts WHERE git_commit = ?", {item.origin},
                              [&](const Database::Row& row) { item.code = row.text(0); });
        }
        add(std::move(change), was_seen);
        if (was_seen && salvage_.has_all("steering")) return;
        for (const auto& steering : entry.steering) tables::write(database_, steering);
    }

    /// `is_covered` if a later entry holds all that is left of what it learned.
    void add(const FoundAttempt& found, bool is_covered) {
        add(survey_.problems.at(found.problem));
        auto committed = AttemptCommit::read(history_, found.commit);
        // The database has the prompt that a damaged commit lacks.
        auto attempt = committed && (found.lost.empty() || found.row == nullptr)
                           ? std::move(committed->attempt)
                       : found.row != nullptr ? salvage_.attempt(*found.row)
                                              : stand_in_for(found);
        if (std::ranges::count(survey_.impostors, attempt.parent) > 0) attempt.parent.clear();
        rank(attempt);
        tables::write(database_, attempt, found.sequence);
        if (is_covered || !committed) return;
        auto& learned = committed->learned;
        // An item that is here already may have been edited.
        std::erase_if(learned.added, [&](const MemoryItem& item) {
            return database_.integer(
                       "SELECT count(*) FROM items WHERE id = ? AND (code IS NULL OR code != '' OR ? = '')",
                       {item.id, item.code}) > 0;
        });
        add(std::move(learned), found.row != nullptr);
    }

private:
    /// The best of a problem under one check, while a lost attempt may have been what others were timed
    /// against.
    struct Ranking {
        std::optional<double> best_us;
        int best = 0;
    };

    void add(const Problem& problem) {
        if (is_new("problem " + problem.id)) tables::write(database_, problem);
    }

    void add(const Baseline& baseline) {
        if (survey_.problems.contains(baseline.problem) && is_new(to_json_text(baseline))) {
            add(survey_.problems.at(baseline.problem));
            tables::write(database_, baseline);
        }
    }

    void add(MemoryChange change, bool was_seen) {
        if (was_seen && salvage_.has_all("items")) {
            change.added.clear();
            change.removed.clear();
        }
        std::erase_if(change.merged, [&](const Merge& merge) {
            return (was_seen && salvage_.has_all("merges")) || !is_new(merge.into + to_json_text(merge.item));
        });
        std::erase_if(change.updates, [&](const LoggedUpdate& line) {
            return std::ranges::count(survey_.impostors, line.commit) > 0 ||
                   !is_new(line.commit + line.update.identity());
        });
        tables::write(database_, change);
    }

    /// It has no verdict, and its kernel if that was spared.
    Attempt stand_in_for(const FoundAttempt& found) const {
        const auto& problem = survey_.problems.at(found.problem);
        const auto files = history_.tree(found.name).files;
        return {.commit = found.name,
                .problem = problem.id,
                .task = problem.task.name,
                .target = problem.target,
                .number = found.number,
                .author = kLostAttempt,
                .candidate = {source_in(files), "Lost to damage in the history"}};
    }

    /// What lost only to an attempt that is lost may be the best now, going by the recorded latencies.
    void rank(Attempt& attempt) {
        if (attempt.author.kind == Author::Kind::Nobody) last_lost_[attempt.problem] = attempt.number;
        auto& verdict = attempt.verdict;
        if (!verdict.feasible() || !verdict.latency || verdict.awaits_timing()) return;
        auto& ranking = rankings_[attempt.problem + to_json_text(verdict.settings)];
        if (verdict.is_new_best())
            ranking.best = attempt.number;
        else if (last_lost_[attempt.problem] > ranking.best &&
                 (!ranking.best_us || verdict.latency->microseconds < *ranking.best_us))
            verdict.comparison.reset();
        if (verdict.is_new_best()) ranking.best_us = verdict.latency->microseconds;
    }

    bool is_new(std::string key) { return written_.insert(std::move(key)).second; }

    const Database& database_;
    const History& history_;
    const Salvage& salvage_;
    const Survey& survey_;
    std::set<std::string> written_;
    std::map<std::string, int> last_lost_;  ///< by problem
    std::map<std::string, Ranking> rankings_;
};

}  // namespace

void rebuild(const Database& database, const History& history, const Salvage& salvage, const Survey& survey) {
    Rebuilder rebuilder(database, history, salvage, survey);
    rebuilder.add_salvaged();
    auto entry = survey.entries.lower_bound(survey.journal_start());
    const auto covered = entry != survey.entries.end() && entry->second.is_whole ? entry->second.after : -1;
    const auto add_entries_before = [&](std::int64_t sequence) {
        for (; entry != survey.entries.end() && entry->second.after < sequence; ++entry)
            rebuilder.add(entry->second, entry->first <= salvage.last_entry);
    };
    for (const auto& attempt : survey.attempts) {
        add_entries_before(attempt.sequence);
        rebuilder.add(attempt, attempt.sequence <= covered);
    }
    add_entries_before(INT64_MAX);
}

}  // namespace evokernel
