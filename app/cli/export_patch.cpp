#include "app/cli/export_patch.h"

#include "app/cli/output.h"
#include "core/domain/imported.h"
#include "core/domain/latencies.h"
#include "core/export/patch.h"

namespace evokernel::cli {
namespace {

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

}  // namespace

ExitStatus export_as_patch(const Arguments& arguments, const ProblemRecord& record, const Attempt* chosen,
                           ExportOptions options) {
    const auto check = chosen != nullptr ? chosen->verdict.settings : CheckSettings{};
    const auto* imported = latest_import(record.under(check));
    if (imported == nullptr) {
        throw InputError(
            "a patch changes your own kernel, and none was imported for {} under the {} check; use run "
            "--from",
            record.problem.label(), name_of(check.check));
    }
    const auto* attempt = chosen != nullptr ? chosen : fastest_like(*imported, record);
    if (attempt == nullptr || attempt->candidate.source == imported->candidate.source) {
        const std::string message =
            "no change of the imported kernel has passed and beaten it, so there is nothing to patch";
        if (arguments.json) print_json({{"error", message}});
        Progress().note(message);
        return ExitStatus::Negative;
    }
    options.wants_speedup = false;
    Progress progress;
    const auto kernel = prepare_export(
        record, *attempt, options, [&](auto activity) { progress.set_activity(activity); }, arguments.stop);
    progress.set_activity("");
    // The patch compares it with the imported kernel at the sizes that both were timed at.
    auto patched = *attempt;
    patched.candidate = kernel.attempt.candidate;
    const auto patch = export_patch(*imported, patched, arguments.output);
    for (const auto& warning : patch.warnings) Progress().note("Warning: " + warning);
    if (arguments.json) {
        print_json({{"commit", attempt->commit},
                    {"check", name_of(check.check)},
                    {"sizes", kernel.problem.sizes},
                    {"notes", kernel.notes},
                    {"files", std::vector{patch.file}},
                    {"apply_in", patch.root},
                    {"changes", patch.paths},
                    {"warnings", patch.warnings}});
    } else {
        print_line(fmt::format("Exported {} of {} as a patch of:\n  {}\nTo apply it, in {}:\n  git apply {}",
                               attempt->short_commit(), record.problem.label(), join(patch.paths, "\n  "),
                               patch.root.string(), fs::weakly_canonical(patch.file).string()));
        for (const auto& note : kernel.notes) print_line("Note: " + note);
    }
    return ExitStatus::Done;
}

}  // namespace evokernel::cli
