#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/mcp/server.h"
#include "core/backend/task_header.h"
#include "core/domain/latencies.h"
#include "core/domain/varying.h"
#include "core/generate/review.h"
#include "core/service/engine.h"
#include "core/service/explanation.h"
#include "core/task/task_files.h"

namespace evokernel::mcp {
namespace {

constexpr auto kAgent = "mcp agent";
constexpr auto kGivenSchedule = "the schedule";
constexpr std::size_t kShownIdLength = 12;
constexpr std::int64_t kMostResults = 30;

constexpr auto kInstructions =
    "EvoKernel turns a PyTorch operator into a verified, fast kernel, and you write the kernels. Call "
    "open_task, then repeat get_prompt and submit_kernel: first until a kernel is feasible, then to make it "
    "faster. Each prompt has the contract, what memory has learned and your last feedback.";

/// Gives prompts their size and attempts their author. The agent calls us, and is never called.
class Agent : public ChatModel {
public:
    std::string name() const override { return kAgent; }
    std::int64_t prompt_tokens() const override { return 24000; }  // agents' hosts cut longer results
    int concurrency() const override { return 1; }
    ChatReply complete(const ChatRequest&, const ChatObserver&, const std::stop_token&) const override {
        throw CallFailure(CallFailure::Kind::Lasting, "an agent answers through submit_kernel");
    }
};

EngineOptions with_agent(EngineOptions options) {
    options.agent = std::make_shared<Agent>();
    return options;
}

Json entries_json(const std::vector<PoolEntry>& entries) {
    auto list = Json::array();
    for (const auto& entry : entries) {
        if (entry.chosen) list.push_back(cli::entry_json(entry));
    }
    return list;
}

/// Without the timeline and the like, which would fill an agent's context.
Json brief_json(const Attempt& attempt, Json object) {
    object.erase("latency");
    object["profile"] = cli::or_null(attempt.verdict.latency.has_value(),
                                     [&] { return describe_latency(*attempt.verdict.latency); });
    return object;
}

Json brief_json(const Attempt& attempt) { return brief_json(attempt, cli::attempt_json(attempt)); }

/// The `source` or the `schedule` of a call, as the text of a reply.
std::string reply_in(const Json& arguments) {
    if (arguments.contains("source") == arguments.contains("schedule"))
        throw InputError("give either `source` or `schedule`");
    auto text = arguments[arguments.contains("source") ? "source" : "schedule"].get<std::string>();
    if (text.size() > kTextFileLimit) throw InputError("the source is over {}", format_bytes(kTextFileLimit));
    const bool is_bare =
        arguments.contains("source") && !contains(text, "```") && !contains(text, "<<<< SEARCH");
    return is_bare ? "```cpp\n" + text + "\n```" : text;
}

/// The engine as tools, with a coding agent in the generator's place.
class KernelTools {
public:
    KernelTools(const cli::Arguments& arguments, Server& server)
        : arguments_(arguments),
          engine_(
              with_agent(arguments.engine),
              [&server](const Event& event) {
                  if (const auto* activity = std::get_if<events::Activity>(&event))
                      server.report_progress(activity->text);
                  if (const auto* note = std::get_if<events::Note>(&event)) cli::Progress().note(note->text);
              },
              arguments.stop) {
        const Parameter problem{"problem", "string", "The id that open_task or list_tasks gave", true};
        const Parameter source{"source", "string",
                               "The whole source, or SEARCH/REPLACE edits as the prompt describes"};
        const Parameter schedule{"schedule", "string",
                                 "In place of source: steps for the compiler to write the kernel from"};
        const Parameter parent{
            "parent", "string",
            "The commit of the attempt that it builds on, if not the prompt's start point"};
        const auto to = [this](auto method) { return std::bind_front(method, this); };
        server.add({"list_tasks",
                    "The targets, the bundled sample tasks, and the problems in this workspace with their "
                    "best results.",
                    {},
                    true,
                    [this](const Json&) { return list_tasks(); }});
        server.add(
            {"open_task",
             "Loads a PyTorch task in KernelBench's format as a problem for one target, and gives its id "
             "and signature.",
             {{"task", "string", "A sample's name or a file's path", true},
              {"target", "string", "One of list_tasks' targets"},
              {"fit", "string", "Shrink a large task: tiny, laptop (the default) or none"},
              {"dtype", "string", "Convert it to float32, float64, float16 or bfloat16"},
              {"sizes", "object", "Overrides of the task's module-level sizes, by name"},
              {"vary", "object",
               "Sizes that each call chooses, each with a list of the values to time: from the least to the "
               "greatest"},
              {"files", "array", "The paths of files that the task may read"},
              {"env", "array", "Environment variables that the task may see, each as NAME=VALUE"},
              {"hide", "array", "Files and variables that the task asks for, and is to go without"},
              {"from", "string",
               "The path of the user's own kernel, schedule or operator project, to start from"},
              {"baseline", "string", "The path of a file with a rival ModelNew, for compare_with_pytorch"}},
             false,
             to(&KernelTools::open_task)});
        server.add({"get_prompt",
                    "Retrieves from memory for the problem's next attempt, and gives the prompt to answer "
                    "with submit_kernel. What was retrieved is credited with that answer's result.",
                    {problem},
                    true,
                    to(&KernelTools::get_prompt)});
        server.add({"submit_kernel",
                    "Compiles, checks and times a kernel in the sandbox, records the attempt, and gives the "
                    "verdict.",
                    {problem,
                     source,
                     schedule,
                     {"summary", "string", "What it does or changes, in under 20 words"},
                     parent},
                    false,
                    to(&KernelTools::submit_kernel)});
        server.add(
            {"try_kernel",
             "Gives submit_kernel's verdict, and what the kernel printed or dumped. It records nothing, and "
             "leaves the prompt open.",
             {problem, source, schedule, parent},
             true,
             to(&KernelTools::try_kernel)});
        server.add({"compare_with_pytorch",
                    "Times a cpu problem's best kernel side by side with PyTorch eager and torch.compile.",
                    {problem},
                    false,
                    to(&KernelTools::compare_with_pytorch)});
        server.add({"search_memory",
                    "Finds API templates, practices, experiences and earlier kernels by name or meaning.",
                    {{"query", "string", "An API name, an error message or a question", true},
                     {"target", "string", "One of list_tasks' targets"},
                     {"count", "integer", "How many to give (default: 5)"}},
                    true,
                    to(&KernelTools::search_memory)});
        server.add({"get_history",
                    "A problem's attempts, oldest first.",
                    {problem},
                    true,
                    to(&KernelTools::get_history)});
        server.add({"get_attempt",
                    "One attempt's source and verdict, and what it had retrieved and why.",
                    {{"attempt", "string", "The start of its commit", true}},
                    true,
                    to(&KernelTools::get_attempt)});
    }
    KernelTools(const KernelTools&) = delete;

private:
    const ProblemRecord& problem_in(const Json& arguments) const {
        const auto name = arguments["problem"].get<std::string>();
        std::vector<const ProblemRecord*> meant;
        for (const auto& record : engine_.records().outlines()) {
            if (record.problem.id.starts_with(name) || record.problem.task.name == name)
                meant.push_back(&record);
        }
        if (meant.size() != 1)
            throw InputError("'{}' names {} problems; use an id from open_task or list_tasks", name,
                             meant.size());
        return engine_.records().problem(meant.front()->problem.id);
    }

    Json standing_of(const ProblemRecord& record) const {
        const auto& problem = record.problem;
        const auto* best = record.best(arguments_.engine.check);
        return {{"problem", problem.id.substr(0, kShownIdLength)},
                {"task", problem.task.name},
                {"target", problem.target},
                {"sizes", problem.sizes},
                {"varying", cli::varying_json(problem)},
                {"attempts", record.generated(arguments_.engine.check)},
                {"solved", best != nullptr},
                {"best_commit", cli::or_null(best, &Attempt::commit)},
                {"best_us", best == nullptr ? Json() : cli::or_null(microseconds_of(best->verdict.latency))},
                {"latency_kind", name_of(find_target(problem.target).latency_kind)}};
    }

    Json list_tasks() const {
        auto problems = Json::array();
        for (const auto& record : engine_.records().outlines()) problems.push_back(standing_of(record));
        return {{"targets", target_names()}, {"samples", sample_names()}, {"problems", problems}};
    }

    Json open_task(const Json& arguments) {
        auto asked = arguments_;
        asked.tasks = {arguments["task"]};
        auto options = asked.options_for(
            arguments.value("target", asked.target_or(engine_.records().workspace().settings().target)));
        if (arguments.contains("fit")) options.fit = parse_name<Fit>(arguments["fit"].get<std::string>());
        if (arguments.contains("dtype"))
            options.dtype = parse_name<DType>(arguments["dtype"].get<std::string>());
        if (options.dtype && !is_floating(*options.dtype))
            throw InputError("`dtype` must be a floating-point type");
        const auto sizes = arguments.value("sizes", Json::object());
        for (const auto& size : sizes.items()) {
            if (!size.value().is_number_unsigned())
                throw InputError("the size `{}` must be a whole number", size.key());
            options.overrides[size.key()] = size.value();
        }
        const auto varying = arguments.value("vary", Json::object());
        for (const auto& size : varying.items()) {
            if (!size.value().is_array())
                throw InputError("`vary` must give `{}` a list of whole numbers", size.key());
            const auto list = dump(size.value());
            add_varying(size.key() + "=" + list.substr(1, list.size() - 2), options.varying);
        }
        for (const auto& [name, list] :
             {std::pair{"files", &options.passed.files}, std::pair{"env", &options.passed.variables},
              std::pair{"hide", &options.passed.hidden}}) {
            for (const auto& entry : arguments.value(name, Json::array())) {
                // The server's own variables are only the user's to pass, with --env.
                if (!entry.is_string() ||
                    (list == &options.passed.variables && !contains(entry.get<std::string>(), "=")))
                    throw InputError("`{}` must be a list of strings, and `env` of NAME=VALUE", name);
                list->push_back(entry);
            }
        }
        options.start = arguments.value("from", "");
        if (arguments.contains("baseline")) options.baselines = {arguments["baseline"].get<std::string>()};
        const auto& record = engine_.load(asked.task_file(), options);
        auto object = standing_of(record);
        object.update({{"pytorch", record.problem.runnable.text},
                       {"header", task_header(record.problem)},
                       {"warnings", record.problem.warnings}});
        return object;
    }

    Json get_prompt(const Json& arguments) {
        const auto& problem = problem_in(arguments).problem;
        auto plan = engine_.plan(problem.id);
        if (!plan) throw InputError("{}", plan.error());
        const auto& [attempt, question, generator, complaint, notes] = plans_[problem.id] = std::move(*plan);
        std::vector<std::string> retrieved;
        for (const auto& entry : attempt.retrieval.pool) {
            if (entry.credited) retrieved.push_back(entry.item);
        }
        return {{"stage", name_of(attempt.parent.empty() ? Stage::Drafting : Stage::Refining)},
                {"start_point", cli::or_null(attempt.parent)},
                {"retrieved", retrieved},
                {"prompt", question->request.text()}};
    }

    /// The open prompt's plan, if that is what the call answers.
    Plan plan_for(const ProblemRecord& record, const Json& arguments) const {
        const auto& id = record.problem.id;
        const auto* parent = arguments.contains("parent")
                                 ? &engine_.records().attempt(arguments["parent"].get<std::string>())
                                 : nullptr;
        if (parent != nullptr && parent->problem != id)
            throw InputError("that parent belongs to another problem");

        // Work that does not answer the open prompt is recorded too, but credits nothing that the prompt
        // held.
        Plan plan{
            .attempt = {.parent = parent == nullptr ? "" : parent->commit, .author = {kAgent}},
            .question = Question{{call_label(record.problem, record.generated(arguments_.engine.check) + 1)},
                                 parent == nullptr ? Source() : parent->candidate.source}};
        if (const auto open = plans_.find(id);
            open != plans_.end() && (parent == nullptr || parent->commit == open->second.attempt.parent))
            plan = open->second;
        return plan;
    }

    Json try_kernel(const Json& arguments) {
        const auto& record = problem_in(arguments);
        const auto reply = reply_in(arguments);
        auto plan = plan_for(record, arguments);
        Submission submission{.steps = reply, .name = kGivenSchedule};
        if (arguments.contains("source")) {
            take_reply(plan, {reply});
            if (!plan.complaint.empty()) throw InputError("{}", plan.complaint);
            submission = {plan.attempt.candidate.source};
        }
        const auto tried = engine_.try_out(record.problem.id, submission, plan.attempt.parent, {kAgent});
        return brief_json(tried.attempt, cli::tried_json(tried));
    }

    Json submit_kernel(const Json& arguments) {
        const auto& record = problem_in(arguments);
        const auto& id = record.problem.id;
        const auto reply = reply_in(arguments);
        auto plan = plan_for(record, arguments);
        if (arguments.contains("source")) {
            take_reply(plan, {reply});
        } else {
            auto [candidate, notes] = receive(record.problem, {.steps = reply, .name = kGivenSchedule},
                                              {record.find(plan.attempt.parent)});
            candidate.summary = "From a schedule";
            plan.attempt.candidate = std::move(candidate);
            plan.attempt.dialogue =
                Dialogue{plan.question->request.label, plan.question->request.text(), reply};
            plan.notes = std::move(notes);
        }
        if (const auto summary = arguments.value("summary", ""); !trim(summary).empty())
            plan.attempt.candidate.summary = printable(split(abridge(trim(summary), 200), '\n').front());

        auto verdict = brief_json(engine_.carry_out(id, std::move(plan)));
        plans_.erase(id);
        return verdict;
    }

    Json compare_with_pytorch(const Json& arguments) {
        const auto& record = problem_in(arguments);
        engine_.compare_with_pytorch(record, true);
        if (!record.baseline)
            throw InputError(
                "that needs a feasible kernel with a measured latency; modelled ones are never compared with "
                "PyTorch");
        auto object = encode(*record.baseline);
        object["speedup"] = cli::or_null(record.baseline->speedup());
        object["kernel_speedup"] = record.baseline->kernel_speedup();
        return object;
    }

    Json search_memory(const Json& arguments) const {
        const auto& records = engine_.records();
        const auto target =
            find_target(
                arguments.value("target", arguments_.target_or(records.workspace().settings().target)))
                .name;
        const auto& memory = records.memory();
        const auto query = arguments["query"].get<std::string>();
        auto matches = memory.match(
            memory.now(),
            {target, {ItemKind::Api, ItemKind::Experience, ItemKind::Trace, ItemKind::Practice}}, {}, query);
        std::erase_if(matches, [&](const Match& match) {
            return match.item->steering_for({.target = target}) == Steering::Banned;
        });
        std::ranges::sort(matches, Match::ranks_above);
        std::ranges::stable_partition(matches, [&](const Match& match) {
            return std::ranges::count(match.item->names, trim(query)) > 0;
        });
        const auto count =
            std::clamp<std::int64_t>(arguments.value("count", std::int64_t{5}), 1, kMostResults);
        matches.resize(std::min(matches.size(), static_cast<std::size_t>(count)));
        auto items = Json::array();
        for (const auto& match : matches) {
            const auto& item = *memory.find(match.item->id);
            const auto row = records.memory_row(item, target);
            items.push_back({{"item", item.id},
                             {"kind", name_of(item.kind)},
                             {"title", item.title},
                             {"text", item.text},
                             {"code", item.code},
                             {"similarity", match.similarity},
                             {"q1", row.drafting.q},
                             {"q2", row.refining.q}});
        }
        return {{"items", items}};
    }

    Json get_history(const Json& arguments) const {
        const auto& record = problem_in(arguments);
        auto object = standing_of(record);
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

    Json get_attempt(const Json& arguments) const {
        const auto& attempt = engine_.records().attempt(arguments["attempt"].get<std::string>());
        auto object = brief_json(attempt);
        object.update({{"source", attempt.candidate.source.text()},
                       {"schedule", cli::or_null(attempt.candidate.schedule, &Schedule::text)},
                       {"parts", cli::parts_json(attempt, engine_.records().problem(attempt.problem))},
                       {"explanation", describe_retrieval(attempt) + " " + describe_reward(attempt)},
                       {"retrieved", entries_json(attempt.retrieval.pool)}});
        return object;
    }

    const cli::Arguments& arguments_;
    Engine engine_;
    std::map<std::string, Plan> plans_;  ///< by problem: the prompt that the agent has yet to answer
};

cli::ExitStatus serve(const cli::Arguments& arguments) {
    Server server(kInstructions);
    KernelTools tools(arguments, server);
    server.serve(arguments.stop);
    return cli::ExitStatus::Done;
}

}  // namespace
}  // namespace evokernel::mcp

void evokernel::cli::declare_mcp(Command& program) {
    program
        .add("mcp", "Serve tasks, retrieval, verification and history to a coding agent, over stdio",
             mcp::serve)
        .answer_flag()
        .review_flags()
        .problem_flags()
        .check_flags()
        .host_flags();
}
