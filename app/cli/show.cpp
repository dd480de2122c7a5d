#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/language.h"
#include "core/backend/language/submission.h"
#include "core/domain/authorship.h"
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

struct ShowFlags {
    bool with_dialogue = false;
    bool only_schedule = false;
};

void print_parts(const Attempt& attempt, const ProblemRecord& record) {
    constexpr std::size_t kMostOperators = 8;
    std::vector<std::vector<std::string>> rows{{"Part", "Time", "Author", "Operators"}};
    for (auto part : parts_of(attempt, record.problem, record.attempts)) {
        if (const auto count = part.operators.size(); count > kMostOperators) {
            part.operators.resize(kMostOperators - 1);
            part.operators.push_back(fmt::format("and {} more", count - part.operators.size()));
        }
        rows.push_back({part.name, part.share ? fmt::format("{:.0f}%", 100 * *part.share) : "-", part.author,
                        join(part.operators, ", ")});
    }
    if (rows.size() == 1) return;
    print_line("");
    print_table(rows);
}

std::string spelled_out_schedule(const Attempt& attempt, const Problem& problem) try {
    const auto& schedule = attempt.candidate.schedule;
    if (!schedule)
        throw InputError("attempt {} has no schedule, since it was written whole", attempt.short_commit());
    std::string text;
    for (const auto& body : schedule->bodies) text += line_keeping(body, attempt) + "\n";
    const auto compiler = compiler_for(problem);
    return text + compiler.outline_of(compiler.adapted(*schedule), true).steps;
} catch (const compiler::Unsupported& cause) {
    throw InputError("the schedule of attempt {} no longer applies: {}", attempt.short_commit(),
                     cause.what());
}

ExitStatus show(const Arguments& arguments, const ShowFlags& flags) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto& attempt = records.attempt(arguments.attempt);
    const auto& record = records.problem(attempt.problem);
    const auto& problem = record.problem;
    const auto& candidate = attempt.candidate;
    if (flags.only_schedule) {
        const auto text = spelled_out_schedule(attempt, problem);
        arguments.json ? print_json({{"commit", attempt.commit}, {"schedule", text}}) : print_text(text);
        return ExitStatus::Done;
    }
    if (arguments.json) {
        auto object = attempt_json(attempt);
        object["sizes"] = problem.sizes;
        object["schedule"] = or_null(candidate.schedule, &Schedule::text);
        object["parts"] = parts_json(attempt, record);
        object["source"] = candidate.source.text();
        object["prompt"] = or_null(attempt.dialogue, &Dialogue::prompt);
        object["reply"] = or_null(attempt.dialogue, &Dialogue::reply);
        const auto dialogue = attempt.dialogue.value_or(Dialogue());
        object["lesson"] = or_null(dialogue.lesson);
        object["rounds"] = Json::array();
        for (const auto& round : dialogue.rounds)
            object["rounds"].push_back({{"reply", round.reply}, {"results", round.results}});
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
    print_steering(attempt, record);
    print_line(describe_reward(attempt) + "\n");
    print_verdict(attempt.verdict);
    if (attempt.verdict.mismatch) print_mismatch(*attempt.verdict.mismatch);
    print_parts(attempt, record);
    print_line("\n" + candidate.source.text());
    if (flags.with_dialogue && attempt.dialogue)
        print_line(fmt::format("\nThe prompt:\n\n{}\n\nThe reply:\n\n{}", attempt.dialogue->prompt,
                               attempt.dialogue->transcript()));
    return ExitStatus::Done;
}

}  // namespace

void declare_show(Command& program) {
    const auto flags = std::make_shared<ShowFlags>();
    program.add("show", "Show an attempt's verdict and source", show, flags)
        .flag("--dialogue", flags->with_dialogue, "Also its prompt, its tool calls and its reply")
        .flag("--schedule", flags->only_schedule, "Only its schedule, with every choice spelled out")
        .attempt();
}

}  // namespace evokernel::cli
