#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/service/explanation.h"

namespace evokernel::cli {
namespace {

void print_mismatch(const Mismatch& mismatch) {
    std::vector<std::vector<std::string>> rows{{"Worst at", "Expected", "Actual", "Error"}};
    for (const auto& [index, expected, actual, error] : mismatch.worst)
        rows.push_back({index, expected, actual, error});
    print_line("");
    print_table(rows);
    print_line(
        fmt::format("\n{} (. right, 1 to 9 more and more wrong, N NaN or infinite, U never written):\n{}",
                    describe_map(mismatch), join(mismatch.map, "\n")));
}

ExitStatus show(const Arguments& arguments, bool with_dialogue) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto& attempt = records.attempt(arguments.attempt);
    const auto& problem = records.problem(attempt.problem).problem;
    const auto& candidate = attempt.candidate;
    if (arguments.json) {
        auto object = attempt_json(attempt);
        object["sizes"] = problem.sizes;
        object["schedule"] = or_null(candidate.schedule, &Schedule::text);
        object["source"] = candidate.source.text();
        object["prompt"] = or_null(attempt.dialogue, &Dialogue::prompt);
        object["reply"] = or_null(attempt.dialogue, &Dialogue::reply);
        print_json(object);
        return ExitStatus::Done;
    }
    print_line(fmt::format("{}\n{} #{}, {}, by {}: {}\nSizes: {}", attempt.commit, problem.label(),
                           attempt.number, name_of(attempt.stage), attempt.author.name, candidate.summary,
                           problem.describe_sizes()));
    if (!attempt.parent.empty()) print_line("Parent: " + attempt.parent);
    if (attempt.repeats != 0)
        print_line(fmt::format("It repeats #{}, and shares its verdict.", attempt.repeats));
    if (const auto usage = describe_usage(attempt.usage); !usage.empty()) print_line("Calls: " + usage);
    print_steering(attempt, records.problem(attempt.problem));
    print_line(describe_reward(attempt) + "\n");
    print_verdict(attempt.verdict);
    if (attempt.verdict.mismatch) print_mismatch(*attempt.verdict.mismatch);
    print_line("\n" + candidate.source.text());
    if (with_dialogue && attempt.dialogue)
        print_line(fmt::format("\nThe prompt:\n\n{}\n\nThe reply:\n\n{}", attempt.dialogue->prompt,
                               attempt.dialogue->reply));
    return ExitStatus::Done;
}

}  // namespace

void declare_show(Command& program) {
    const auto with_dialogue = std::make_shared<bool>();
    program.add("show", "Show an attempt's verdict and source", show, with_dialogue)
        .flag("--dialogue", *with_dialogue, "Also its prompt and reply")
        .attempt();
}

}  // namespace evokernel::cli
