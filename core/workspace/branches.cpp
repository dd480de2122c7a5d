#include "core/workspace/branches.h"

#include "core/workspace/tables.h"

namespace evokernel {
namespace {

const std::string kHeads = "refs/heads/";

bool is_strict_best(const Attempt& attempt) {
    return attempt.verdict.is_new_best() && attempt.verdict.settings.check == Check::Strict;
}

struct ProblemBranches {
    std::string prefix;
    std::vector<std::string> attempts;  ///< by number
};

std::map<std::string, ProblemBranches> recorded_in(const Database& database) {
    std::map<std::string, ProblemBranches> problems;
    database.execute(
        "SELECT id, json_extract(record, '$.target'), json_extract(record, '$.task.name') FROM problems", {},
        [&](const Database::Row& row) {
            const Problem named{.id = std::string(row.text(0)),
                                .target = std::string(row.text(1)),
                                .task = {std::string(row.text(2))}};
            problems[named.id].prefix = branches_of(named);
        });
    database.execute("SELECT problem, git_commit FROM attempts ORDER BY sequence", {},
                     [&](const Database::Row& row) {
                         problems[std::string(row.text(0))].attempts.emplace_back(row.text(1));
                     });
    return problems;
}

}  // namespace

void Branches::point_at(const Problem& problem, const Attempt& attempt) {
    const auto prefix = branches_of(problem);
    history_.set_ref(kKeptAttempts + attempt.commit, attempt.commit);
    if (is_strict_best(attempt))
        set_best(problem, attempt.commit);
    else if (attempt.number == 1)
        history_.set_head(prefix + "1");
    // Last, so that its absence says that the others may lag.
    claim(kHeads + prefix + std::to_string(attempt.number), attempt.commit);
}

void Branches::set_best(const Problem& problem, const std::string& attempt) {
    const auto prefix = branches_of(problem);
    claim(kHeads + prefix + "best", commit_holding(history_, attempt));
    history_.set_head(prefix + (attempt.empty() ? "1" : "best"));
}

std::string Branches::best_of(std::string_view problem) const {
    std::string best;
    tables::read_records<Attempt>(
        database_,
        "SELECT record FROM outlines WHERE sequence IN (SELECT sequence FROM attempts WHERE problem = ?) "
        "ORDER BY sequence",
        [&](const Attempt& attempt) { best = is_strict_best(attempt) ? attempt.commit : best; }, {problem});
    return commit_holding(history_, best);
}

std::vector<Branches::Gap> Branches::gaps(Mending mending) const {
    const auto problems = recorded_in(database_);
    auto heads = history_.refs(kHeads);
    const auto kept = mending == Mending::Missing ? History::Refs{} : history_.refs(kKeptAttempts);
    std::vector<Gap> gaps;
    for (const auto& [id, problem] : problems) {
        std::vector<Gap> own;
        for (int number = 0; const auto& attempt : problem.attempts) {
            const auto branch = problem.prefix + std::to_string(++number);
            const auto& tip = heads[branch];
            const bool needs_keeping = mending != Mending::Missing && !kept.contains(attempt);
            if (!tip.empty() && !needs_keeping && mending != Mending::Moved) continue;
            const auto commit = commit_holding(history_, attempt);
            if (commit.empty()) continue;
            if (needs_keeping) gaps.push_back({kKeptAttempts + attempt, commit});
            if (tip.empty() || (tip != commit && mending == Mending::Moved))
                own.push_back({kHeads + branch, commit});
        }
        const auto& tip = heads[problem.prefix + "best"];
        if (tip.empty() || mending == Mending::Moved || (!own.empty() && is_recorded(tip))) {
            if (const auto best = best_of(id); best != tip)
                gaps.push_back({kHeads + problem.prefix + "best", best});
        }
        gaps.insert(gaps.end(), own.begin(), own.end());
    }
    return gaps;
}

void Branches::mend(Mending mending) {
    for (const auto& [ref, commit] : gaps(mending)) {
        const auto tip = history_.ref(ref);
        if (mending == Mending::Moved && ref.starts_with(kHeads) && (tip.empty() || is_recorded(tip)))
            news_.push_back(fmt::format("The branch {} was {}, and is put right.", ref.substr(kHeads.size()),
                                        tip.empty() ? "missing" : "at another commit"));
        claim(ref, commit);
    }
    // A run that was killed may have left it at a branch that was never written.
    if (!history_.ref("HEAD").empty()) return;
    for (const auto& [id, problem] : recorded_in(database_)) {
        for (const auto* name : {"best", "1"}) {
            if (!history_.branch(problem.prefix + name).empty())
                return history_.set_head(problem.prefix + name);
        }
    }
}

bool Branches::is_recorded(const std::string& commit) const {
    const auto is_known = [&](const std::string& attempt) {
        return database_.integer("SELECT count(*) FROM attempts WHERE git_commit = ?", {attempt}) > 0;
    };
    if (is_known(commit)) return true;
    const auto made_again = AttemptCommit::read(history_, commit);
    return made_again && is_known(made_again->attempt.commit);
}

void Branches::claim(const std::string& ref, const std::string& commit) {
    const auto tip = history_.ref(ref);
    if (tip == commit) return;
    if (!tip.empty() && history_.has(tip) && !is_recorded(tip)) {
        const auto aside = fmt::format("{}/yours-{}", ref.substr(0, ref.rfind('/')), tip.substr(0, 8));
        // If it is there already, it has this commit or one that was made on top of it.
        if (history_.ref(aside).empty()) history_.set_ref(aside, tip);
        news_.push_back(fmt::format(
            "Your commit {} on the branch {} is not a verified attempt, and is now on the branch {}. "
            "`evokernel verify` makes an attempt of its kernel.",
            tip.substr(0, 8), ref.substr(kHeads.size()), aside.substr(kHeads.size())));
    }
    history_.move_ref(ref, tip, commit);
}

}  // namespace evokernel
