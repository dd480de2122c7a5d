#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/service/explanation.h"

namespace evokernel::cli {
namespace {

ExitStatus log(const Arguments& arguments) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    auto attempts = records.attempt_outlines();
    for (const auto& record : records.outlines()) {
        const auto& problem = record.problem;
        const auto is_named = [&](const std::string& name) { return names_task(name, problem); };
        const bool is_wanted =
            (arguments.tasks.empty() || std::ranges::any_of(arguments.tasks, is_named)) &&
            (arguments.targets.empty() || std::ranges::count(arguments.targets, problem.target) > 0);
        if (!is_wanted)
            std::erase_if(attempts, [&](const Attempt* attempt) { return attempt->problem == problem.id; });
    }

    if (arguments.json) {
        auto list = Json::array();
        for (const auto* attempt : attempts)
            list.push_back(attempt_json(records.workspace().attempt(attempt->commit)));
        print_json({{"attempts", list}});
    } else if (attempts.empty()) {
        print_line("No attempts in " + records.workspace().folder().string());
    } else {
        std::vector<std::vector<std::string>> rows{
            {"Commit", "Parent", "Task", "Target", "#", "Result", "Standing", "Reward", "Change"}};
        for (const auto* a : attempts) {
            rows.push_back({a->short_commit(), a->parent.substr(0, 8), a->task, a->target,
                            std::to_string(a->number), describe_result(a->verdict),
                            describe_standing(a->verdict),
                            a->reward ? fmt::format("{:+.2f}", a->reward->raw) : "", a->candidate.summary});
        }
        print_table(rows);
    }
    return ExitStatus::Done;
}

}  // namespace

void declare_log(Command& program) {
    program.add("log", "List the attempts, oldest first", log)
        .list("TASK", "", program.arguments().tasks, "Only these tasks");
}

}  // namespace evokernel::cli
