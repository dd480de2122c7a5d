#include "core/workspace/repair.h"

#include "core/workspace/branches.h"
#include "core/workspace/history_upkeep.h"
#include "core/workspace/migrations.h"
#include "core/workspace/rebuild.h"
#include "core/workspace/tables.h"
#include "core/workspace/writer_lock.h"

namespace evokernel {
namespace {

constexpr std::array kSideFiles{"-journal", "-wal", "-shm"};

std::string fault_of(const Salvage& salvage, const Survey& survey) {
    if (!salvage.fault.empty()) return salvage.fault;
    if (!survey.impostors.empty())
        return "the database has commits that were never verified: " + join(survey.impostors, ", ");
    if (!survey.altered.empty())
        return "the database has other kernels than those verified as " + join(survey.altered, ", ");
    if (survey.attempts.size() > salvage.attempts.size())
        return fmt::format("the history has {} attempts that the database lacks",
                           survey.attempts.size() - salvage.attempts.size());
    if (!survey.entries.empty() && survey.entries.rbegin()->first > salvage.last_entry)
        return "the history has changes that the database lacks";
    return "";
}

std::string name_of(const FoundAttempt& attempt, const Survey& survey) {
    return fmt::format("{} #{} ({})", survey.problems.at(attempt.problem).label(), attempt.number,
                       attempt.name);
}

std::vector<std::string> losses_of(const Salvage& salvage, const Survey& survey) {
    std::vector<std::string> losses;
    const auto start = survey.journal_start();
    for (const auto& attempt : survey.attempts) {
        const auto name = name_of(attempt, survey);
        if (attempt.is_lost())
            losses.push_back(name + " is lost. An attempt without a verdict stands in its place.");
        else if (!attempt.is_intact() && attempt.row != nullptr)
            losses.push_back(
                name + " has lost its commit. The database had the attempt, and it is committed again.");
        else if (!attempt.is_intact())
            losses.push_back(fmt::format("{} has lost {}.", name, join(attempt.lost, ", ")));
    }
    for (const auto& branch : survey.unplaced)
        losses.push_back(fmt::format(
            "The branch {} is damaged, and its task cannot be told. It is left as it is.", branch));
    const bool has_all_tables = salvage.has_all("items") && salvage.has_all("updates") &&
                                salvage.has_all("steering") && salvage.has_all("baselines");
    for (const auto& [number, blob] : survey.lost_entries) {
        if (number >= start && (!has_all_tables || number > salvage.last_entry))
            losses.push_back(
                fmt::format("Entry {} of the journal ({}) is lost: a task, note, document, import, edit, "
                            "pin, ban or timing.",
                            number, blob));
    }
    if (start == 0) std::ranges::move(losses_without_journal(salvage, survey), std::back_inserter(losses));
    return losses;
}

fs::path keep_copy(const fs::path& file) {
    fs::path copy;
    for (int number = 1; copy.empty() || fs::exists(copy); ++number)
        copy = fmt::format("{}.damaged-{}", file.string(), number);
    fs::copy_file(file, copy);
    for (const auto* suffix : kSideFiles) {
        if (fs::exists(file.string() + suffix)) fs::copy_file(file.string() + suffix, copy.string() + suffix);
    }
    return copy;
}

void replace_database(const fs::path& file, const History& history, Salvage& salvage, const Survey& survey,
                      Repair& repair) {
    const TemporaryFolder aside(file.parent_path());
    const auto made = aside.path() / file.filename();
    {
        const Database database(made);
        migrate(database);
        database.transaction([&] { rebuild(database, history, salvage, survey); });
        repair.items = static_cast<std::size_t>(database.integer("SELECT count(*) FROM items"));
        repair.updates = static_cast<std::size_t>(database.integer("SELECT count(*) FROM value_updates"));
        Journal(history, database).enter_whole();
    }
    salvage.database.reset();
    if (fs::exists(file)) repair.kept = keep_copy(file);
    for (const auto* suffix : kSideFiles) fs::remove(file.string() + suffix);
    fs::rename(made, file);
}

/// Oldest first, so that each finds its parent.
void commit_damaged_again(const History& history, const Database& database, const Survey& survey,
                          const CandidateFile& candidate_file) {
    for (const auto& found : survey.attempts) {
        if (found.is_intact()) {
            history.set_ref(kKeptAttempts + found.name, found.commit);
            continue;
        }
        const auto sequence =
            database.integer("SELECT sequence FROM attempts WHERE git_commit = ?", {found.name});
        const auto& problem = survey.problems.at(found.problem);
        tables::read_attempts(database, "sequence = ?", {sequence}, [&](const Attempt& attempt) {
            history.set_ref(
                kKeptAttempts + found.name,
                commit_again(history, problem, candidate_file(problem.target), sequence, attempt));
        });
    }
    // What kept a commit that is gone would only stop git.
    for (const auto& [name, commit] : history.refs(kKeptAttempts)) {
        if (!history.has(commit)) history.set_ref(kKeptAttempts + name, "");
    }
    cut_off_parents(history, survey.orphans);
}

/// A tag is written again if it is missing, or if its attempt has a new commit.
void tag_again(const History& history, std::vector<Revocation> revocations, const Survey& survey,
               Repair& repair) {
    const auto tagged = tagged_revocations(history);
    revocations.insert(revocations.end(), tagged.begin(), tagged.end());
    std::map<std::string, Revocation> by_attempt;
    for (auto& revocation : revocations) by_attempt[revocation.commit] = revocation;
    for (const auto& [number, entry] : survey.entries) {
        for (const auto& revocation : entry.revocations) by_attempt[revocation.commit] = revocation;
    }
    for (const auto& attempt : survey.attempts) {
        const auto revocation = by_attempt.find(attempt.name);
        if (revocation == by_attempt.end()) continue;
        const bool is_tagged = std::ranges::count(tagged, attempt.name, &Revocation::commit) > 0;
        if (!is_tagged || !attempt.is_intact()) tag_revocation(history, revocation->second);
        if (!is_tagged) repair.mended.push_back(fmt::format("The tag revoked/{} is back.", attempt.name));
    }
}

}  // namespace

Repair repair_workspace(const fs::path& folder, const CandidateFile& candidate_file) {
    if (!fs::is_directory(folder / "history.git") && !fs::exists(folder / "workspace.db"))
        throw InputError("{} has no history.git to repair it from", folder.string());
    const auto lock = writer_lock(folder);
    const auto file = folder / "workspace.db";
    History history(folder / "history.git");
    const auto damaged = set_damage_aside(history);
    Salvage salvage(file, history);
    const Survey survey(history, salvage);

    Repair repair{.fault = fault_of(salvage, survey),
                  .attempts = survey.attempts.size(),
                  .losses = losses_of(salvage, survey)};
    if (!damaged.empty())
        repair.mended.push_back(fmt::format("These were damaged, and are set aside in {}: {}",
                                            (folder / "history.git/damaged").string(),
                                            abridge(join(damaged, ", "), 2000)));
    if (!repair.fault.empty()) {
        replace_database(file, history, salvage, survey, repair);
        salvage.database.emplace(file);
    }
    const auto& database = *salvage.database;
    commit_damaged_again(history, database, survey, candidate_file);
    tag_again(history, salvage.revocations, survey, repair);
    Branches branches(history, database);
    branches.mend(Branches::Mending::Moved);
    std::ranges::move(branches.take_news(), std::back_inserter(repair.mended));

    // What a damaged commit or entry held of the memory must be on record again.
    if (repair.fault.empty() &&
        (!survey.lost_entries.empty() || !std::ranges::all_of(survey.attempts, &FoundAttempt::is_intact))) {
        salvage.database.emplace(file);
        migrate(database);
        Journal(history, database).enter_whole();
    } else if (salvage.last_entry > 0) {
        Journal(history, database).mend();
    }
    return repair;
}

}  // namespace evokernel
