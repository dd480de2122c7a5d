#include "app/cli/output.h"
#include "app/mcp/tools.h"
#include "core/generate/review.h"
#include "core/generate/templates.h"
#include "core/search/answering.h"

namespace evokernel::mcp {
namespace {

/// A call's arguments, as a model would have written them.
std::string reply_in(const Json& arguments) {
    const auto ways = arguments.count("source") + arguments.count("steps") + arguments.count("schedule");
    if (ways == 0 || (ways > 1 && arguments.contains("schedule")))
        throw InputError("give `source`, `steps`, or both; or else `schedule`");
    if (dump(arguments).size() > kTextFileLimit)
        throw InputError("the source is over {}", format_bytes(kTextFileLimit));
    std::string reply;
    for (const auto& [name, label] : {std::pair{"summary", "Summary"}, std::pair{"lesson", "Lesson"}}) {
        if (const auto text = arguments.value(name, ""); !trim(text).empty())
            reply += fmt::format("{}: {}\n", label, replace_all(text, "\n", " "));
    }
    if (arguments.contains("used"))
        reply += "Used: " + join(arguments["used"].get<std::vector<std::string>>(), ", ") + "\n";
    if (arguments.contains("schedule"))
        reply += fenced(arguments.value("schedule", ""), "schedule whole") + "\n";
    if (arguments.contains("steps")) reply += fenced(arguments.value("steps", ""), "schedule") + "\n";
    const auto source = arguments.value("source", "");
    const bool is_bare = !source.empty() && !contains(source, "```") && !contains(source, "<<<< SEARCH");
    return reply + (is_bare ? fenced(source, "cpp") : source);
}

/// The prompts that an agent has yet to answer, and its answers.
class OpenPrompts {
public:
    explicit OpenPrompts(Session& session) : session_(session) {}

    Json get_prompt(const Json& arguments) {
        const auto id = session_.problem_in(arguments).problem.id;
        auto made = session_.search().plan({id, session_.records().memory().now()});
        if (!made) throw InputError("{}", made.error());
        const auto& plan = plans_[id] = *std::move(made);
        const auto& question = plan.question.value();
        std::vector<std::string> retrieved;
        for (const auto& entry : plan.attempt.retrieval.pool) {
            if (entry.credited) retrieved.push_back(entry.item);
        }
        return {{"stage", name_of(plan.attempt.parent.empty() ? Stage::Drafting : Stage::Refining)},
                {"start_point", cli::or_null(plan.attempt.parent)},
                {"part", cli::or_null(question.part)},
                {"retrieved", retrieved},
                {"prompt", question.request.text()}};
    }

    Json try_kernel(const Json& arguments) {
        const auto& record = session_.problem_in(arguments);
        const auto plan = answered(record, arguments);
        if (!plan.complaint.empty()) throw InputError("{}", plan.complaint);
        auto tried = session_.try_out(record, {.candidate = plan.attempt.candidate}, plan.attempt.parent);
        auto& warnings = tried.attempt.verdict.warnings;
        warnings.insert(warnings.end(), plan.notes.begin(), plan.notes.end());
        return brief_json(record, tried.attempt, cli::tried_json(tried));
    }

    Json submit_kernel(const Json& arguments) {
        auto& engine = session_.writer();
        const auto& record = session_.problem_in(arguments);
        auto plan = answered(record, arguments);
        if (!plan.complaint.empty() && !arguments.contains("source")) throw InputError("{}", plan.complaint);
        const auto& attempt = engine.carry_out(record.problem.id, std::move(plan));
        plans_.erase(attempt.problem);
        return brief_json(record, attempt, cli::attempt_json(attempt));
    }

private:
    Plan answered(const ProblemRecord& record, const Json& arguments) {
        const auto reply = reply_in(arguments);
        auto plan = plan_for(record, arguments);
        Answering(session_.records(), session_.options().check, record.problem.id, plan).hand_in({reply});
        return plan;
    }

    /// The open prompt's plan, if that is what the call answers.
    Plan plan_for(const ProblemRecord& record, const Json& arguments) {
        const auto& id = record.problem.id;
        const auto& check = session_.options().check;
        const auto* parent = arguments.contains("parent")
                                 ? &session_.records().attempt(arguments["parent"].get<std::string>())
                                 : nullptr;
        if (parent != nullptr && parent->problem != id)
            throw InputError("that parent belongs to another problem");
        if (const auto open = plans_.find(id);
            open != plans_.end() && (parent == nullptr || parent->commit == open->second.attempt.parent))
            return open->second;

        // Other work is recorded too, but credits nothing that a prompt held.
        if (parent == nullptr && !arguments.contains("schedule")) parent = record.best(check);
        return {.attempt = {.parent = parent == nullptr ? "" : parent->commit, .author = {kAgent}},
                .question = Question{{call_label(record.problem, record.generated(check) + 1)},
                                     parent == nullptr ? Source() : parent->candidate.source}};
    }

    Session& session_;
    std::map<std::string, Plan> plans_;  ///< by problem
};

}  // namespace

std::vector<Tool> kernel_tools(Session& session) {
    const auto prompts = std::make_shared<OpenPrompts>(session);
    const auto to = [&](auto method) { return session.serving(std::bind_front(method, prompts)); };
    const std::vector<Parameter> answer{
        problem_parameter(),
        {"source", "string",
         "A whole kernel, a part's body, or SEARCH/REPLACE edits, as the prompt describes"},
        {"steps", "string", "Steps to add to the schedule of the kernel that it builds on"},
        {"schedule", "string", "In place of those: all the steps for the compiler to write the kernel from"},
        {"parent", "string",
         "The commit of the attempt that it builds on, if not the prompt's start point or the best"}};
    auto submission = answer;
    submission.insert(submission.end(),
                      {{"summary", "string", "What it does or changes, in under 20 words"},
                       {"used", "array", "The ids of the prompt's references that shaped it"},
                       {"lesson", "string", "What you found that holds for other tasks too"}});
    return {
        {"get_prompt",
         "Retrieves from memory for the problem's next attempt, and gives the prompt to answer with "
         "submit_kernel. The references that the answer uses are credited with its result.",
         {problem_parameter()},
         Tool::Kind::Works,
         to(&OpenPrompts::get_prompt)},
        {"try_kernel",
         "Gives submit_kernel's verdict, and what the kernel printed or dumped. It records nothing, and "
         "leaves "
         "the prompt open.",
         answer, Tool::Kind::Works, to(&OpenPrompts::try_kernel)},
        {"submit_kernel",
         "Compiles, checks and times a kernel in the sandbox, records the attempt, and gives the verdict.",
         submission, Tool::Kind::Writes, to(&OpenPrompts::submit_kernel)}};
}

}  // namespace evokernel::mcp
