#include "app/cli/export.h"
#include "app/mcp/tools.h"
#include "core/backend/task_header.h"
#include "core/domain/varying.h"
#include "core/generate/builtin.h"
#include "core/memory/documents.h"

namespace evokernel::mcp {
namespace {

constexpr int kUsualSearch = 12;
constexpr std::int64_t kLongestSearch = 1000;

Json open_task(Session& session, const Json& arguments) {
    auto asked = session.arguments();
    asked.tasks = {arguments["task"]};
    auto options = asked.options_for(session.target_in(arguments));
    if (arguments.contains("fit")) options.fit = parse_name<Fit>(arguments["fit"].get<std::string>());
    if (arguments.contains("dtype")) options.dtype = parse_name<DType>(arguments["dtype"].get<std::string>());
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
    const auto file = asked.task_file();
    auto& engine = session.writer();
    const auto& record = engine.load(file, options);
    session.baselines = engine.baselines();
    auto object = standing_of(record, session.options().check);
    object.update({{"pytorch", record.problem.runnable.text},
                   {"header", task_header(record.problem)},
                   {"warnings", record.problem.warnings}});
    return object;
}

Json run_search(Session& session, const Json& arguments) {
    const auto attempts = arguments.value("attempts", std::int64_t{kUsualSearch});
    if (attempts < 1 || attempts > kLongestSearch)
        throw InputError("`attempts` must be from 1 to {}", kLongestSearch);
    auto& engine = session.writer();
    const auto& record = session.problem_in(arguments);
    const auto id = record.problem.id;
    const auto agents_roles = engine.search().roles();
    const auto agents_method = engine.search_options().method;
    auto roles = agents_roles;
    auto method = agents_method;
    roles.drafter = roles.refiner = std::make_shared<BuiltinGenerator>();
    method.budget = record.generated(session.options().check) + static_cast<int>(attempts);

    std::string reason;
    session.listener = [&](const Event& event) {
        if (const auto* stopped = std::get_if<events::ProblemStopped>(&event)) reason = stopped->reason;
    };
    engine.search().reconfigure(roles, method);
    try {
        engine.enlist(id);
        while (engine.step()) continue;
    } catch (...) {
        session.close();
        throw;
    }
    engine.search().reconfigure(agents_roles, agents_method);
    auto object = standing_of(engine.records().problem(id), session.options().check);
    object["stop_reason"] = reason;
    return object;
}

Json compare_with_pytorch(Session& session, const Json& arguments) {
    auto& engine = session.writer();
    const auto& record = session.problem_in(arguments);
    engine.compare_with_pytorch(record, true);
    if (!record.baseline)
        throw InputError(
            "that needs a feasible kernel with a measured latency; modelled ones are never compared with "
            "PyTorch");
    auto object = encode(*record.baseline);
    object["speedup"] = cli::or_null(record.baseline->speedup());
    object["kernel_speedup"] = record.baseline->kernel_speedup();
    return object;
}

Json add_note(Session& session, const Json& arguments) {
    MemoryItem pattern{
        .targets = arguments.contains("target") ? std::vector{session.target_in(arguments)} : target_names(),
        .title = arguments.value("title", ""),
        .tags = arguments.value("tags", std::vector<std::string>()),
        .author = fmt::format("model-written ({})", kAgent)};
    auto items = read_note(arguments["text"].get<std::string>(), pattern);
    return {{"items", session.writer().records().add(std::move(items))}};
}

Json export_kernel(Session& session, const Json& arguments) {
    const auto& record = session.problem_in(arguments);
    const auto* chosen = arguments.contains("attempt")
                             ? &session.records().attempt(arguments["attempt"].get<std::string>())
                             : nullptr;
    if (chosen != nullptr && chosen->problem != record.problem.id)
        throw InputError("that attempt belongs to another problem");
    const ExportOptions options{.folder = arguments["folder"].get<std::string>(),
                                .allow_no_sandbox = session.options().allow_no_sandbox};
    return cli::export_kernel(record, chosen, arguments["form"], options, session.call().progress,
                              session.call().stop)
        .object;
}

}  // namespace

std::vector<Tool> task_tools(Session& session) {
    const auto tool = [&](const char* name, const char* description, std::vector<Parameter> parameters,
                          Json (*work)(Session&, const Json&)) {
        return Tool{name, description, std::move(parameters), Tool::Kind::Writes,
                    session.serving(std::bind_front(work, std::ref(session)))};
    };
    return {
        tool("open_task",
             "Loads a PyTorch task in KernelBench's format as a problem for one target, and gives its id "
             "and signature.",
             {{"task", "string", "A sample's name or a file's path", true},
              target_parameter(),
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
             open_task),
        tool("run_search",
             "Has the built-in compiler draft and tune the problem's kernel, which costs no tokens. Call it "
             "first, "
             "and again after you have changed the schedule or a part.",
             {problem_parameter(), {"attempts", "integer", "The most to make (default: 12)"}}, run_search),
        tool("compare_with_pytorch",
             "Times a problem's best measured kernel side by side with PyTorch eager and torch.compile.",
             {problem_parameter()}, compare_with_pytorch),
        tool("add_note", "Keeps something that you have learned in memory, for later prompts on any task.",
             {{"text", "string", "In Markdown, with any code", true},
              {"title", "string", "By default, how it begins"},
              {"tags", "array", "Operators and bottlenecks that it is about"},
              {"target", "string", "The one that it is for; by default all"}},
             add_note),
        tool("export_kernel", "Writes out a problem's best kernel, at the task's written sizes.",
             {problem_parameter(),
              {"form", "string", "torch, source, project or patch", true},
              {"folder", "string", "The path to write to", true},
              {"attempt", "string", "The commit of another attempt to export"}},
             export_kernel)};
}

}  // namespace evokernel::mcp
