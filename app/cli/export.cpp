#include "app/cli/export.h"

#include "app/cli/command.h"
#include "core/backend/language/language.h"
#include "core/backend/target.h"
#include "core/domain/attempt.h"
#include "core/domain/latencies.h"
#include "core/domain/varying.h"
#include "core/export/patch.h"
#include "core/pool/verifiers.h"
#include "core/task/oracle.h"
#include "core/task/reading/identity.h"

namespace evokernel::cli {
namespace {

/// The sizes that --fit gives the task, which only PyTorch can say.
Sizes fitted_sizes(const Arguments& arguments, const Problem& problem) {
    return Verifiers({arguments.engine.allow_no_sandbox}, arguments.stop)
        .load(problem.task, arguments.options_for(problem.target))
        .sizes;
}

/// Why a problem that goes by the name that was given is not that task as it is now, if it is not.
std::optional<std::string> change_since(const Arguments& arguments, const Problem& problem) {
    const auto& name = arguments.tasks.at(0);
    return difference(problem, fs::is_regular_file(name) ? name : "", arguments.task_options.passed,
                      arguments.engine.allow_no_sandbox, arguments.stop);
}

/// An edited file still goes by its name.
bool goes_by(const std::string& name, const Problem& problem) {
    return names_task(name, problem) ||
           (fs::is_regular_file(name) && fs::path(name).stem() == problem.task.name);
}

bool could_be_meant(const Arguments& arguments, const Problem& problem) {
    const auto& options = arguments.task_options;
    const auto has_size = [&](const auto& size) {
        return problem.sizes.contains(size.first) && problem.sizes.at(size.first) == size.second;
    };
    return goes_by(arguments.tasks.at(0), problem) && arguments.target_or(problem.target) == problem.target &&
           (!options.dtype || options.dtype == problem.dtype) && (!options.eval || problem.eval) &&
           (options.chip.empty() || is_same_chip(problem, options.chip)) &&
           std::ranges::all_of(options.overrides, has_size) &&
           (options.varying.empty() || listed_sizes(options.varying) == listed_sizes(problem.varying));
}

const ProblemRecord& choose_problem(const Arguments& arguments, const Records& records, ExportForm form) {
    std::vector<const ProblemRecord*> meant;
    std::string nearest;
    for (const auto& record : records.outlines()) {
        if (!could_be_meant(arguments, record.problem)) continue;
        if (const auto change = change_since(arguments, record.problem))
            nearest = fmt::format(". {} is another task: {}", record.problem.label(), *change);
        else if (!arguments.task_options.fit ||
                 fitted_sizes(arguments, record.problem) == record.problem.sizes)
            meant.push_back(&record);
    }
    const auto suits_less = [&](const ProblemRecord* record) {
        if (arguments.form == kPatchForm) return latest_import(record->under({})) == nullptr;
        const auto& target = find_target(record->problem.target);
        return form == ExportForm::Torch ? target.latency_kind == LatencyKind::Modelled
                                         : form == ExportForm::Project && target.build_project == nullptr;
    };
    if (!std::ranges::all_of(meant, suits_less)) std::erase_if(meant, suits_less);
    if (meant.empty())
        throw InputError("{} has no such problem for {}; run it first{}",
                         records.workspace().folder().string(), arguments.tasks[0], nearest);
    if (meant.size() == 1) return records.problem(meant.front()->problem.id);

    std::string list;
    for (const auto* record : meant) {
        const auto& problem = record->problem;
        list += fmt::format(
            "\n  {}, {}{}{}{}{}", problem.label(), problem.describe_sizes(),
            problem.chip.empty() ? "" : ", --chip " + problem.chip,
            problem.dtype ? fmt::format(", {}", name_of(*problem.dtype)) : "", problem.eval ? ", --eval" : "",
            record->best() != nullptr ? "; best attempt " + record->best()->short_commit() : "");
    }
    throw InputError(
        "several problems could be meant; choose one with --target, --fit, --set, --vary, --dtype, "
        "--chip or --attempt:{}",
        list);
}

ExitStatus refuse(const Arguments& arguments, const std::string& message) {
    if (arguments.json) print_json({{"error", message}});
    Progress().note(message);
    return ExitStatus::Negative;
}

Json figures_of(const ExportedKernel& kernel) {
    const auto& latency = kernel.attempt.verdict.latency;
    const auto speedup = kernel.baseline ? kernel.baseline->speedup() : std::nullopt;
    return {{"latency_us", or_null(microseconds_of(latency))},
            {"latency_kind", or_null(latency.has_value(), [&] { return name_of(latency->kind); })},
            {"device", or_null(latency, &Latency::device)},
            {"speedup", or_null(speedup)},
            {"kernel_speedup", or_null(kernel.baseline, &Baseline::kernel_speedup)}};
}

ExportResult result_of(const Exported& exported) {
    const auto& kernel = exported.kernel;
    auto object = figures_of(kernel);
    object.update({{"commit", kernel.attempt.commit},
                   {"target", kernel.problem.target},
                   {"check", name_of(kernel.attempt.verdict.settings.check)},
                   {"checked", kernel.is_checked()},
                   {"sizes", kernel.problem.sizes},
                   {"evaluation",
                    or_null(!kernel.evaluation.empty(), [&] { return figures_of(kernel.evaluation[0]); })},
                   {"notes", kernel.notes},
                   {"files", exported.files}});
    return {object, exported.summary()};
}

/// The built-in generator may have beaten a project with a native file, to which no patch leads.
const Attempt* fastest_like(const Attempt& imported, const ProblemRecord& record) {
    if (const auto* best = record.best(); best == nullptr || can_patch(imported, *best)) return best;
    auto alike = record.feasible({});
    std::erase_if(alike, [&](const Attempt* attempt) { return !can_patch(imported, *attempt); });
    // One that cannot be compared with the imported kernel has not beaten it.
    std::erase_if(alike, [&](const Attempt* attempt) {
        return imported.verdict.latency && !speedup_of(*attempt->verdict.latency, *imported.verdict.latency);
    });
    if (alike.empty()) return nullptr;
    sort_by_latency(alike, *alike.back());
    return alike.front();
}

/// From the user's own kernel in `record` to `chosen`, or else to the fastest of its kind. Throws
/// FailedOnExport.
ExportResult export_as_patch(const ProblemRecord& record, const Attempt* chosen, ExportOptions options,
                             const ExportProgress& progress, const std::stop_token& stop) {
    const auto check = chosen != nullptr ? chosen->verdict.settings : CheckSettings{};
    const auto* imported = latest_import(record.under(check));
    if (imported == nullptr) {
        throw InputError(
            "a patch changes your own kernel, and none was imported for {} under the {} check; use run "
            "--from",
            record.problem.label(), name_of(check.check));
    }
    if (is_schedule_file(imported->imported_from))
        throw InputError(
            "a patch changes source, and {} is a schedule; `show --schedule` prints an attempt's",
            imported->imported_from);
    const auto* attempt = chosen != nullptr ? chosen : fastest_like(*imported, record);
    if (attempt == nullptr || attempt->candidate.source == imported->candidate.source)
        throw FailedOnExport(
            "no change of the imported kernel has passed and beaten it, so there is nothing to patch");
    options.wants_speedup = false;
    const auto kernel = prepare_export(record, *attempt, options, progress, stop);
    // The patch compares it with the imported kernel at the sizes that both were timed at.
    auto patched = *attempt;
    patched.candidate = kernel.attempt.candidate;
    const auto patch = export_patch(*imported, patched, options.folder);
    auto text = fmt::format("Exported {} of {} as a patch of:\n  {}\nTo apply it, in {}:\n  git apply {}",
                            attempt->short_commit(), record.problem.label(), join(patch.paths, "\n  "),
                            patch.root.string(), fs::weakly_canonical(patch.file).string());
    for (const auto& note : kernel.notes) text += "\nNote: " + note;
    return {{{"commit", attempt->commit},
             {"check", name_of(check.check)},
             {"sizes", kernel.problem.sizes},
             {"notes", kernel.notes},
             {"files", std::vector{patch.file}},
             {"apply_in", patch.root},
             {"changes", patch.paths},
             {"warnings", patch.warnings}},
            text};
}

ExitStatus export_best(const Arguments& arguments, bool refuses_others) {
    const bool is_patch = arguments.form == kPatchForm;
    const ExportOptions options{
        .form = is_patch ? ExportForm::Source : parse_name<ExportForm>(arguments.form),
        .folder = arguments.output,
        .as_found = arguments.task_options.fit.value_or(Fit::None) != Fit::None,
        .kept = arguments.task_options.overrides,
        .falls_back = !refuses_others,
        .allow_no_sandbox = arguments.engine.allow_no_sandbox};
    if (refuses_others && options.form != ExportForm::Torch)
        throw InputError("--no-fallback goes with --as torch");
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto* attempt = arguments.attempt.empty() ? choose_problem(arguments, records, options.form).best()
                                                    : &records.attempt(arguments.attempt);
    if (attempt == nullptr)
        return refuse(arguments, arguments.tasks[0] + " has no kernel that passed the strict check");
    const auto& record = records.problem(attempt->problem);
    if (!goes_by(arguments.tasks[0], record.problem))
        throw InputError("attempt {} belongs to {}", attempt->short_commit(), record.problem.label());
    if (const auto change =
            arguments.attempt.empty() ? std::nullopt : change_since(arguments, record.problem))
        throw InputError("attempt {} belongs to another task: {}", attempt->short_commit(), *change);

    try {
        Progress progress;
        const auto [object, text] = export_kernel(
            record, arguments.attempt.empty() ? nullptr : attempt, arguments.form, options,
            [&](auto activity) { progress.set_activity(activity); }, arguments.stop);
        progress.set_activity("");
        for (const auto& warning : object.value("warnings", Json::array()))
            progress.note("Warning: " + warning.get<std::string>());
        return print_done(arguments, object, text);
    } catch (const FailedOnExport& failure) {
        return refuse(arguments, fmt::format("attempt {} was not exported: {}", attempt->short_commit(),
                                             failure.what()));
    }
}

}  // namespace

ExportResult export_kernel(const ProblemRecord& record, const Attempt* chosen, const std::string& form,
                           ExportOptions options, const ExportProgress& progress,
                           const std::stop_token& stop) {
    options.form = form == kPatchForm ? ExportForm::Source : parse_name<ExportForm>(form);
    if (form == kPatchForm) return export_as_patch(record, chosen, options, progress, stop);
    const auto* attempt = chosen != nullptr ? chosen : record.best();
    if (attempt == nullptr)
        throw FailedOnExport("{} has no kernel that passed the strict check", record.problem.label());
    return result_of(export_attempt(record, *attempt, options, progress, stop));
}

void declare_export(Command& program) {
    auto& arguments = program.arguments();
    auto forms = names_of<ExportForm>();
    forms.emplace_back(kPatchForm);
    const auto refuses_others = std::make_shared<bool>();
    program
        .add("export", "Write out the fastest kernel that passed the strict check", export_best,
             refuses_others)
        .task()
        .choice(
            "--as", forms, [&](const std::string& form) { arguments.form = form; }, "The form to write",
            Command::Required)
        .text("-o,--output", "DIR", arguments.output, "The folder to write", Command::Required)
        .text("--attempt", "ATTEMPT", arguments.attempt, "This attempt instead")
        .flag("--no-fallback", *refuses_others, "ModelNew raises an error for inputs that were not verified")
        .problem_flags();
}

}  // namespace evokernel::cli
