#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/records/records.h"

namespace evokernel::cli {
namespace {

ExitStatus revoke(const Arguments& arguments, const std::string& reason) {
    Records records(arguments.engine.workspace, Workspace::Access::Write);
    const auto revised = records.revoke(arguments.attempt, reason);
    for (const auto& news : records.workspace().take_news()) Progress().note(news);
    std::vector<std::string> revoked;
    std::vector<std::string> misled;
    for (const auto& attempt : revised) (attempt.revoked ? revoked : misled).push_back(attempt.commit);
    std::vector<std::string> retired;
    for (const auto& item : records.memory().items()) {
        if (std::ranges::count(revoked, item.origin) > 0) retired.push_back(item.id);
    }
    // Each of these passed its own check, so it is for the user to judge them.
    std::vector<std::string> borrowers;
    for (const auto& item : retired) {
        const auto& recipe = records.memory().find(item)->recipe;
        if (!recipe || !recipe->body) continue;
        records.workspace().read_attempts("", [&](const Attempt& attempt) {
            const auto& schedule = attempt.candidate.schedule;
            if (attempt.verdict.feasible() && schedule &&
                std::ranges::count(schedule->bodies, item, &Body::recipe) > 0)
                borrowers.push_back(attempt.short_commit());
        });
    }
    const auto& record = records.problem(revised.at(0).problem);
    const auto* best = record.best(revised.at(0).verdict.settings);
    return print_done(
        arguments,
        {{"revoked", revoked},
         {"misled", misled},
         {"retired", retired},
         {"borrowers", borrowers},
         {"best_commit", or_null(best, &Attempt::commit)}},
        fmt::format(
            "Revoked {} of {}'s attempts, withdrew their rewards and those of {} that they "
            "misled, and retired {} items.\n{}{}",
            revoked.size(), record.problem.label(), misled.size(), retired.size(),
            best == nullptr ? "It has no feasible kernel now." : "Its best kernel is " + best->short_commit(),
            borrowers.empty()
                ? ""
                : "\nThese have a copy of one of its parts, and may be wrong too: " + join(borrowers, " ")));
}

}  // namespace

void declare_revoke(Command& program) {
    const auto reason = std::make_shared<std::string>("the pass was false");
    program.add("revoke", "Declare a pass false, and unlearn it", revoke, reason)
        .attempt()
        .text("--reason", "TEXT", *reason, "Why, for the record");
}

}  // namespace evokernel::cli
