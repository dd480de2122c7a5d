#include "core/task/oracle.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/base/random.h"
#include "core/execute/job_files.h"

namespace evokernel {
namespace {

constexpr std::uintmax_t kDescriptionBytes = 256 << 20;
constexpr std::uintmax_t kReferenceBytes = std::uintmax_t{12} << 30;

/// Names a task's content with its sizes, type and mode: all that its answers depend on.
std::string content_key(const Problem& problem) {
    auto sizes = dump(problem.sizes);
    for (const auto& [name, values] : problem.varying) sizes += name + dump(values);
    return content_hash({problem.task.text, dump(problem.task.modules), sizes,
                         problem.dtype ? name_of(*problem.dtype) : "", problem.eval ? "eval" : "train"});
}

std::string_view strict_kind(Oracle::Depth depth) {
    return std::array{"single", "confirmation", "strict"}.at(static_cast<std::size_t>(depth));
}

Json trials_request(std::string_view kind) {
    return {{"action", "trials"}, {"trials", kind}, {"seed", secret_seed() >> 2}};
}

Json manifest_in(const fs::path& folder) { return Json::parse(read_file(folder / "manifest.json")); }

void add_screening(Problem& problem, const Json& manifest) {
    for (const auto& warning : manifest.at("warnings")) problem.warnings.push_back(warning);
    manifest.at("paper_shortcuts").get_to(problem.paper_shortcuts);
    const auto shortcuts = manifest.at("shortcuts").get<std::vector<std::string>>();
    problem.degenerate = !shortcuts.empty();
    if (problem.degenerate) {
        problem.warnings.push_back(fmt::format(
            "the task cannot tell a right kernel from a wrong one, since these pass: {}. It is left out of "
            "headline figures",
            join(shortcuts, "; ")));
    }
}

}  // namespace

Oracle::Oracle(const Sandbox& sandbox, const std::stop_token& stop, Effort effort)
    : sandbox_(sandbox),
      stop_(stop),
      effort_(effort),
      bridge_(sandbox, stop, Bridge::Serves::Tasks),
      candidates_bridge_(sandbox, stop, Bridge::Serves::Candidates),
      descriptions_("problems", kDescriptionBytes),
      references_("references", kReferenceBytes) {}

Problem Oracle::load(const TaskSource& task, const TaskOptions& options) {
    auto problem = describe(task, options, effort_);
    problem.target = options.target;
    problem.chip = options.chip;
    problem.overrides = options.overrides;
    problem.id = content_hash({content_key(problem), problem.target + problem.chip});
    if (!effort_.studies_tasks) return problem;
    add_screening(problem, manifest_in(trials_folder(problem, Check::Strict, Depth::Full)));
    if (!problem.graph) {
        problem.warnings.push_back(
            fmt::format("PyTorch cannot export it, so the built-in generator cannot draft it ({})",
                        problem.export_failure));
    }
    return problem;
}

Problem Oracle::outline(const TaskSource& task, const TaskOptions& options, bool with_graph) {
    auto problem = describe(task, options, {.studies_tasks = with_graph, .paper_trials = 0});
    problem.target = options.target;
    problem.chip = options.chip;
    problem.overrides = options.overrides;
    return problem;
}

Problem Oracle::describe(const TaskSource& task, const TaskOptions& options, Effort effort) {
    const Problem asked{.task = task,
                        .sizes = options.overrides,
                        .dtype = options.dtype,
                        .eval = options.eval,
                        .varying = options.varying};
    const auto fit = name_of(options.fit.value());
    // Where no trial will be run, the task need not fit this machine's memory.
    const bool checks = effort.paper_trials > 0;
    const auto key = content_hash({content_key(asked), fit, effort.studies_tasks ? "" : "no graph",
                                   checks ? "" : "no trials", bridge_version()});
    auto folder = descriptions_.find(key);
    if (!folder) {
        auto child = bridge_.open(asked, {{"action", "describe"},
                                          {"fit", fit},
                                          {"exports", effort.studies_tasks},
                                          {"checks", checks},
                                          {"memory_bytes", this_machine().memory_bytes}});
        const auto description = child.receive();
        child.finish();
        write_file(child.folder() / "problem.json", dump(description));
        folder = descriptions_.adopt(key, child.folder());
    }
    auto problem = from_json_text<Problem>(read_file(*folder / "problem.json"));
    problem.task = task;
    problem.dtype = options.dtype;
    problem.eval = options.eval;
    problem.varying = options.varying;
    return problem;
}

fs::path Oracle::trials_folder(const Problem& problem, Check check, Depth depth) {
    const auto kind = check == Check::Paper ? name_of(check) : strict_kind(depth);
    const int count = check == Check::Strict ? 0 : depth == Depth::Single ? 1 : effort_.paper_trials;
    const auto key = content_hash({content_key(problem), kind, std::to_string(count), bridge_version()});
    if (auto folder = references_.find(key)) return *folder;
    auto request = trials_request(kind);
    request["count"] = count;
    auto child = bridge_.open(problem, std::move(request));
    const auto manifest = child.receive();
    child.finish();
    write_file(child.folder() / "manifest.json", dump(manifest));
    return references_.adopt(key, child.folder());
}

Trials Oracle::trials(const Problem& problem, const CheckSettings& settings, Depth depth) {
    const auto folder = trials_folder(problem, settings.check, depth);
    Trials trials(problem, folder, manifest_in(folder));
    if (settings.check == Check::Paper) trials.set_tolerance(settings.tolerance);
    return trials;
}

Trials Oracle::fresh_trials(const Problem& problem, Depth depth) {
    auto child = bridge_.open(problem, trials_request(strict_kind(depth)));
    const auto manifest = child.receive();
    child.finish();
    return {problem, child.folder(), manifest};  // the mappings outlive their files
}

Json Oracle::list_parts(const TaskSource& model, const TaskOptions& options, const std::string& home) {
    auto child = bridge_.open(
        {.task = model, .sizes = options.overrides, .dtype = options.dtype, .eval = options.eval},
        {{"action", "parts"}, {"home", home}});
    auto parts = child.receive();
    child.finish();
    return parts;
}

Json Oracle::wire(const Problem& problem, Json request, const std::vector<fs::path>& libraries,
                  std::string& constants) {
    request["action"] = "wire";
    request["checks"] = effort_.paper_trials > 0;
    auto child = candidates_bridge_.open(problem, std::move(request), libraries);
    try {
        auto plan = child.receive();
        child.finish();
        constants = read_job_file(child.folder() / "constants");
        return plan;
    } catch (const InputError& error) {  // the task is known to run
        return {
            {"failure", fmt::format("run-time failure: the model or the binding crashed, or did not end ({})",
                                    error.what())}};
    }
}

void Oracle::with_timer(const Problem& problem, bool compile, const std::vector<TaskSource>& baselines,
                        const std::function<void(const PyTorchTimer&)>& use,
                        const std::optional<TorchDevice>& device) {
    // A bridge of its own, so that nothing stays on the device.
    std::optional<Bridge> on_device;
    auto& bridge =
        device ? on_device.emplace(sandbox_, stop_, Bridge::Serves::Tasks, device->grant) : bridge_;
    auto others = Json::array();
    for (const auto& baseline : baselines) {
        bridge.show(fs::path(baseline.name).parent_path());
        others.push_back(encode(baseline));
    }
    Json request{{"action", "baseline"}, {"compile", compile}, {"others", others}};
    if (device) request.update({{"device", device->name}, {"flush_bytes", device->flush_bytes}});
    auto child = bridge.open(problem, std::move(request));
    const auto ready = child.receive();
    if (ready.contains("unusable")) throw EnvironmentError("{}", ready.value("unusable", ""));
    use({.has_compiled = ready.at("has_compiled"),
         .compiled_note = ready.at("compiled_note"),
         .failures = ready.at("failures"),
         .time =
             [&](const std::string& model, int calls) {
                 const auto timing = child.ask({{"time", model}, {"calls", calls}});
                 return PyTorchTimer::Timing{timing.at("microseconds"), timing.at("page_faults")};
             },
         .precision = ready.value("precision", "")});
    child.ask({{"done", true}});
    child.finish();
}

}  // namespace evokernel
