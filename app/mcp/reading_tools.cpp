#include "app/cli/output.h"
#include "app/mcp/tools.h"
#include "core/domain/latencies.h"
#include "core/domain/verdict_text.h"
#include "core/generate/feedback.h"
#include "core/generate/focus.h"
#include "core/service/explanation.h"
#include "core/service/lookups.h"
#include "core/task/task_files.h"

namespace evokernel::mcp {
namespace {

constexpr std::size_t kShownIdLength = 12;
constexpr std::int64_t kMostResults = 30;

Json entries_json(const std::vector<PoolEntry>& entries) {
    auto list = Json::array();
    for (const auto& entry : entries) {
        if (entry.chosen) list.push_back(cli::entry_json(entry));
    }
    return list;
}

Json list_tasks(Session& session, const Json& /*arguments*/) {
    auto problems = Json::array();
    for (const auto& record : session.records().outlines())
        problems.push_back(standing_of(record, session.options().check));
    return {{"targets", target_names()}, {"samples", sample_names()}, {"problems", problems}};
}

Json search_memory(Session& session, const Json& arguments) {
    const auto& records = session.records();
    const auto target = session.target_in(arguments);
    const auto count = std::clamp<std::int64_t>(arguments.value("count", std::int64_t{5}), 1, kMostResults);
    auto items = Json::array();
    for (const auto& match :
         search_items(records.memory(), {.target = target},
                      {ItemKind::Api, ItemKind::Experience, ItemKind::Trace, ItemKind::Practice},
                      arguments["query"], static_cast<std::size_t>(count))) {
        const auto& item = *records.memory().find(match.item->id);
        const auto row = records.memory_row(item, target);
        // A generated kernel is long, and its steps say it all.
        const bool is_its_steps = item.recipe && item.code.starts_with(kGeneratedBanner);
        items.push_back({{"item", item.id},
                         {"kind", name_of(item.kind)},
                         {"title", item.title},
                         {"text", item.text},
                         {"code", is_its_steps ? "" : item.code},
                         {"steps", cli::or_null(item.recipe, &Recipe::steps)},
                         {"similarity", match.similarity},
                         {"q1", row.drafting.q},
                         {"q2", row.refining.q}});
    }
    return {{"items", items}};
}

Json look_up_api(Session& session, const Json& arguments) {
    const Reach reach{.target = session.target_in(arguments)};
    return {{"text", look_up_names(session.records().memory(), reach, arguments["query"]).text}};
}

Json get_history(Session& session, const Json& arguments) {
    const auto& record = session.problem_in(arguments);
    auto object = standing_of(record, session.options().check);
    object["history"] = Json::array();
    for (const auto& attempt : record.attempts) {
        object["history"].push_back({{"commit", attempt.commit},
                                     {"parent", cli::or_null(attempt.parent)},
                                     {"number", attempt.number},
                                     {"author", attempt.author.name},
                                     {"summary", attempt.candidate.summary},
                                     {"outcome", name_of(attempt.verdict.outcome())},
                                     {"result", describe_result(attempt.verdict)},
                                     {"standing", describe_standing(attempt.verdict)}});
    }
    return object;
}

Json get_attempt(Session& session, const Json& arguments) {
    const auto& attempt = session.records().attempt(arguments["attempt"].get<std::string>());
    const auto& record = session.records().problem(attempt.problem);
    auto object = brief_json(record, attempt, cli::attempt_json(attempt));
    object.update({{"source", attempt.candidate.source.text()},
                   {"schedule", cli::or_null(attempt.candidate.schedule, &Schedule::text)},

                   {"explanation", describe_retrieval(attempt) + " " + describe_reward(attempt)},
                   {"retrieved", entries_json(attempt.retrieval.pool)}});
    return object;
}

Json read_piece(Session& session, const Json& arguments) {
    const auto& attempt = session.records().attempt(arguments["attempt"].get<std::string>());
    const auto& problem = session.records().outline(attempt.problem).problem;
    return {{"text", read_kernel(problem, attempt, arguments.value("piece", ""))}};
}

}  // namespace

Json standing_of(const ProblemRecord& record, const CheckSettings& check) {
    const auto& problem = record.problem;
    const auto* best = record.best(check);
    return {{"problem", problem.id.substr(0, kShownIdLength)},
            {"task", problem.task.name},
            {"target", problem.target},
            {"sizes", problem.sizes},
            {"varying", cli::varying_json(problem)},
            {"attempts", record.generated(check)},
            {"solved", best != nullptr},
            {"best_commit", cli::or_null(best, &Attempt::commit)},
            {"best_us", best == nullptr ? Json() : cli::or_null(microseconds_of(best->verdict.latency))},
            {"latency_kind", name_of(find_target(problem.target).latency_kind)}};
}

Json brief_json(const ProblemRecord& record, const Attempt& attempt, Json fields) {
    fields.erase("latency");
    fields["profile"] =
        cli::or_null(attempt.verdict.latency.has_value(), [&] { return profile_of(attempt); });
    auto& parts = fields["parts"] = cli::parts_json(attempt, record);
    ScheduleSpaces spaces;
    auto* space = attempt.candidate.schedule ? spaces.find(record.problem) : nullptr;
    if (space == nullptr) return fields;
    for (const auto& [part, microseconds, bound] : standings_of(*space, record.problem, attempt)) {
        for (auto& each : parts) {
            if (each["name"] == part.name) each.update({{"microseconds", microseconds}, {"bound_us", bound}});
        }
    }
    return fields;
}

std::vector<Tool> reading_tools(Session& session) {
    const auto tool = [&](const char* name, const char* description, std::vector<Parameter> parameters,
                          Json (*work)(Session&, const Json&)) {
        return Tool{name, description, std::move(parameters), Tool::Kind::Reads,
                    session.serving(std::bind_front(work, std::ref(session)))};
    };
    const Parameter attempt{"attempt", "string", "The start of its commit", true};
    return {
        tool("list_tasks",
             "The targets, the bundled sample tasks, and the problems in this workspace with their best "
             "results.",
             {}, list_tasks),
        tool("search_memory",
             "Finds API templates, practices, experiences and earlier kernels by name or meaning.",
             {{"query", "string", "An API name, an error message or a question", true},
              target_parameter(),
              {"count", "integer", "How many to give (default: 5)"}},
             search_memory),
        tool("look_up_api", "The reference for API names or a question, and whether each name can be used.",
             {{"query", "string", "Names, or a question", true}, target_parameter()}, look_up_api),
        tool("get_history", "A problem's attempts, oldest first.", {problem_parameter()}, get_history),
        tool("get_attempt",
             "One attempt's whole source, verdict and parts, and what it had retrieved and why.", {attempt},
             get_attempt),
        tool("read_kernel", "One piece of an attempt's kernel, in far fewer words than get_attempt.",
             {attempt,
              {"piece", "string",
               "profile, stages, loops, source, `part NAME` or `helper NAME`; by default its profile and "
               "schedule"}},
             read_piece)};
}

}  // namespace evokernel::mcp
