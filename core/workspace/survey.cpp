#include "core/workspace/survey.h"

#include "core/base/hash.h"
#include "core/domain/source.h"
#include "core/workspace/migrations.h"

namespace evokernel {
namespace {

/// Of two commits that claim one number, the one with the better title is the attempt.
enum class Title { Reachable, OwnBranch, Kept, Recorded };

/// A project's files may be put together in another order, and a commit is made of them.
bool is_same_kernel(const Source& committed, const Source& stored) {
    return committed == stored.with_files(stored.files("")) || committed == stored;
}

class Surveyor {
public:
    Surveyor(const History& history, const Salvage& salvage, Survey& survey)
        : history_(history), salvage_(salvage), survey_(survey) {}

    void read_journal();
    void read_recorded();
    void walk_history();
    void number_attempts();

private:
    struct Claim {
        Title title;
        FoundAttempt attempt;
    };

    std::optional<AttemptCommit> read(const std::string& commit);
    void offer(Title title, FoundAttempt attempt);
    std::string damaged_on(const std::string& branch) const;

    const History& history_;
    const Salvage& salvage_;
    Survey& survey_;
    History::Refs heads_ = history_.refs("refs/heads/");
    History::Refs kept_ = history_.refs(kKeptAttempts);
    std::map<std::string, std::map<int, Claim>> claims_;  ///< by problem and number
    std::set<std::string> recorded_;                      ///< commits that were read for the database's rows
    std::set<std::string> damaged_;                       ///< commits of ours that give no attempt
};

void Surveyor::read_journal() {
    for (const auto& problem : salvage_.problems) survey_.problems.emplace(problem.id, problem);
    for (const auto& [number, blob] : Journal::blobs_in(history_)) {
        if (auto entry = Journal::read(history_, blob)) {
            for (const auto& problem : entry->problems) survey_.problems.emplace(problem.id, problem);
            survey_.entries.emplace(number, std::move(*entry));
        } else {
            survey_.lost_entries.emplace(number, blob);
        }
    }
}

/// Several of a commit's files repeat what others hold, and so can be written again.
std::optional<AttemptCommit> Surveyor::read(const std::string& commit) {
    auto found = AttemptCommit::read(history_, commit);
    if (!found) return found;
    const auto& id = found->attempt.problem;
    if (!found->problem.id.empty()) survey_.problems.emplace(id, found->problem);
    if (found->lost.empty() || !survey_.problems.contains(id)) return found;
    store_files(history_, survey_.problems.at(id), found->attempt);
    return AttemptCommit::read(history_, commit);
}

void Surveyor::offer(Title title, FoundAttempt attempt) {
    auto& claims = claims_[attempt.problem];
    const auto [claim, is_new] = claims.try_emplace(attempt.number, Claim{title, attempt});
    if (!is_new && claim->second.title < title) claim->second = {title, std::move(attempt)};
}

void Surveyor::read_recorded() {
    for (const auto& row : salvage_.attempts) {
        const auto commit = commit_holding(history_, row.commit);
        const auto stored = salvage_.attempt(row);
        auto found = read(commit);
        if ((!found || !found->lost.empty()) && survey_.problems.contains(row.problem)) {
            store_files(history_, survey_.problems.at(row.problem), stored);
            found = read(commit);
        }
        const auto header = history_.header(commit);
        if (!found && header && (!header->is_ours || history_.tree(commit).lost.empty())) {
            survey_.impostors.push_back(row.commit);
            continue;
        }
        FoundAttempt attempt{row.commit, row.problem, row.number, row.sequence, 0, "", {}, &row};
        if (found && found->attempt.commit == row.commit) {
            attempt.commit = commit;
            attempt.lost = found->lost;
            if (found->lost.empty()) recorded_.insert(commit);
            if (!is_same_kernel(found->attempt.candidate.source, stored.candidate.source))
                survey_.altered.push_back(row.commit);
        }
        offer(Title::Recorded, std::move(attempt));
    }
}

/// Someone's own commit may have taken the place of an attempt, which is then among its ancestors.
void Surveyor::walk_history() {
    std::map<std::string, std::string> parents;
    std::set<std::string> intact = recorded_;
    for (const auto* refs : {&kept_, &heads_}) {
        for (const auto& [name, tip] : *refs) {
            for (auto commit = tip; !commit.empty() && !parents.contains(commit); commit = parents[commit]) {
                const auto header = history_.header(commit);
                parents[commit] = header ? header->parent : "";
                if (intact.contains(commit)) continue;
                const auto found = read(commit);
                if (found ? found->lost.empty()
                          : header && (!header->is_ours || history_.tree(commit).lost.empty()))
                    intact.insert(commit);
                else if (!found)
                    damaged_.insert(commit);
                if (!found || !survey_.problems.contains(found->attempt.problem)) {
                    if (found) damaged_.insert(commit);
                    continue;
                }
                const auto& attempt = found->attempt;
                const auto branch = heads_.find(branches_of(survey_.problems.at(attempt.problem)) +
                                                std::to_string(attempt.number));
                const auto keeper = kept_.find(attempt.commit);
                offer(keeper != kept_.end() && keeper->second == commit    ? Title::Kept
                      : branch != heads_.end() && branch->second == commit ? Title::OwnBranch
                                                                           : Title::Reachable,
                      {attempt.commit, attempt.problem, attempt.number, found->sequence, found->seconds,
                       commit, found->lost});
            }
        }
    }
    for (const auto& [commit, parent] : parents) {
        if (intact.contains(commit) && !parent.empty() && !intact.contains(parent))
            survey_.orphans.insert(commit);
    }
}

/// The damaged commit that a branch has, under any of the user's own; empty if there is none.
std::string Surveyor::damaged_on(const std::string& branch) const {
    auto commit = heads_.contains(branch) ? heads_.at(branch) : "";
    for (auto header = history_.header(commit); header && !header->is_ours; header = history_.header(commit))
        commit = header->parent;
    return damaged_.contains(commit) ? commit : "";
}

void Surveyor::number_attempts() {
    std::set<std::string> prefixes;
    std::set<std::string> names;
    for (const auto& [id, problem] : survey_.problems) {
        auto& claims = claims_[id];
        const auto prefix = *prefixes.insert(branches_of(problem)).first;
        int last = 0;
        for (const auto& [number, claim] : claims) {
            if (claim.title != Title::Reachable) last = number;
        }
        std::int64_t sequence = 0;
        for (int number = 1;; ++number) {
            const auto claim = claims.find(number);
            auto name = damaged_on(prefix + std::to_string(number));
            // With every attempt in the database, one that is merely reachable is another workspace's.
            const bool is_claimed =
                claim != claims.end() && (number <= last || !salvage_.has_all("attempts"));
            if (!is_claimed && number > last && name.empty()) break;
            if (name.empty() || names.contains(name))
                name = content_hash({id, std::to_string(number)}) + "00000000";
            survey_.attempts.push_back(is_claimed ? std::move(claim->second.attempt)
                                                  : FoundAttempt{name, id, number, sequence});
            names.insert(survey_.attempts.back().name);
            sequence = survey_.attempts.back().sequence;
        }
    }
    for (const auto& [branch, tip] : heads_) {
        if (damaged_.contains(tip) && !prefixes.contains(branch.substr(0, branch.rfind('/') + 1)))
            survey_.unplaced.push_back(branch);
    }
}

}  // namespace

Survey::Survey(const History& history, const Salvage& salvage) {
    Surveyor surveyor(history, salvage, *this);
    surveyor.read_journal();
    surveyor.read_recorded();
    surveyor.walk_history();
    surveyor.number_attempts();
    order_attempts(attempts);
}

std::int64_t Survey::journal_start() const {
    std::int64_t start = entries.contains(1) || lost_entries.contains(1) ? 1 : 0;
    for (const auto& [number, entry] : entries) start = entry.is_whole ? number : start;
    return start;
}

}  // namespace evokernel
