#include "core/task/oracle.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/base/random.h"
#include "core/execute/sandbox.h"
#include "core/task/hidden.h"
#include "core/task/libraries.h"
#include "core/task/task_key.h"

namespace evokernel {
namespace {

constexpr std::uintmax_t kDescriptionBytes = 256 << 20;
constexpr std::uintmax_t kReferenceBytes = std::uintmax_t{12} << 30;

std::string_view strict_kind(Oracle::Depth depth) {
    return std::array{"single", "confirmation", "strict"}.at(static_cast<std::size_t>(depth));
}

Json trials_request(std::string_view kind) {
    return {{"action", "trials"}, {"trials", kind}, {"seed", secret_seed() >> 2}};
}

Json manifest_in(const fs::path& folder) { return Json::parse(read_file(folder / "manifest.json")); }

/// Keeps the names by which the task read each file. One that it opened unseen is beside it.
void keep_names(std::vector<PassedFile>& files, const std::vector<std::string>& used) {
    const auto is_unused = [&](const std::string& name) { return std::ranges::count(used, name) == 0; };
    const auto is_elsewhere = [](const std::string& name) {
        return name.starts_with('/') || name.starts_with("~/");
    };
    for (auto& [names, bytes] : files) {
        if (!std::ranges::all_of(names, is_unused))
            std::erase_if(names, is_unused);
        else if (!is_elsewhere(names.front()))
            std::erase_if(names, is_elsewhere);
    }
}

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
    return describe(task, options, {.studies_tasks = with_graph, .paper_trials = 0});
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
    const auto& python = bridge_.python();
    require_same_libraries(task, python);
    auto key =
        content_hash({content_key(asked), fit, effort.studies_tasks ? "" : "no graph",
                      checks ? "" : "no trials", bridge_version(), python.version, installed_names(python)});
    // Which libraries a task loads is only known once it has run, so each state of them leads on to another
    // key.
    Json description;
    while (const auto folder = descriptions_.find(key)) {
        description = Json::parse(read_file(*folder / "problem.json"));
        auto needs = decode<TaskNeeds>(description.at("needs"));
        if (!changed_library(needs, python)) break;
        description = nullptr;
        hash_libraries(needs, python);
        key = content_hash({key, to_json_text(needs)});
    }
    if (description.is_null()) {
        auto child = bridge_.open(asked, {{"action", "describe"},
                                          {"fit", fit},
                                          {"exports", effort.studies_tasks},
                                          {"checks", checks},
                                          {"memory_bytes", this_machine().memory_bytes}});
        description = child.receive();
        child.finish();
        auto needs = decode<TaskNeeds>(description.at("needs"));
        hash_libraries(needs, python);
        description["needs"] = encode(needs);
        write_file(child.folder() / "problem.json", dump(description));
        descriptions_.adopt(key, child.folder());
    }
    auto problem = decode<Problem>(description);
    problem.task = task;
    problem.task.needs = decode<TaskNeeds>(description.at("needs"));
    require_nothing_hidden(problem.task, std::exchange(problem.task.folder, ""));
    keep_names(problem.task.files, description.at("used_files"));
    problem.target = options.target;
    problem.chip = options.chip;
    problem.overrides = options.overrides;
    problem.dtype = options.dtype;
    problem.eval = options.eval;
    problem.varying = options.varying;
    return problem;
}

fs::path Oracle::trials_folder(const Problem& problem, Check check, Depth depth) {
    const auto kind = check == Check::Paper ? name_of(check) : strict_kind(depth);
    const int count = check == Check::Strict ? 0 : depth == Depth::Single ? 1 : effort_.paper_trials;
    const auto key = content_hash(
        {content_key(problem), kind, std::to_string(count), bridge_version(), bridge_.python().version});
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
    auto loaded = model;
    loaded.needs = decode<TaskNeeds>(parts.at("needs"));
    require_nothing_hidden(loaded, model.folder);
    for (const auto* ours : {"needs", "used_files"}) parts.erase(ours);
    return parts;
}

Json Oracle::wire(const Problem& problem, Json request, const std::vector<fs::path>& libraries,
                  std::string& constants) {
    request["action"] = "wire";
    candidates_bridge_.show(request.at("plugin").value("folder", ""));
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
                        const std::optional<TorchDevice>& device, bool freezes) {
    // A bridge of its own, so that nothing stays on the device.
    std::optional<Bridge> on_device;
    auto& bridge =
        device ? on_device.emplace(sandbox_, stop_, Bridge::Serves::Tasks, device->grant) : bridge_;
    auto others = Json::array();
    for (const auto& baseline : baselines) {
        bridge.show(fs::path(baseline.name).parent_path());
        others.push_back(encode(baseline));
    }
    Json request{{"action", "baseline"}, {"compile", compile}, {"freezes", freezes}, {"others", others}};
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
