#include "core/export/export.h"

#include "core/backend/target.h"
#include "core/domain/source.h"
#include "core/domain/verdict_text.h"
#include "core/package/manifest.h"

namespace evokernel {
namespace {

std::string describe_evaluation(const ExportedKernel& kernel) {
    if (evaluation_folder(kernel).empty()) return "the same kernel";
    const auto& evaluation = kernel.evaluation.front();
    const auto& verdict = evaluation.attempt.verdict;
    return fmt::format("a second kernel{}; {}; {}{}",
                       evaluation.attempt.candidate.schedule ? ", by the built-in generator" : "",
                       verdict.correctness.message, describe_result(verdict),
                       evaluation.baseline ? "; " + describe_baseline(*evaluation.baseline) : "");
}

}  // namespace

std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form) {
    if (!attempt.verdict.feasible())
        return fmt::format("attempt {} is not feasible, so it cannot be exported", attempt.short_commit());
    const bool is_project = attempt.candidate.source.project() != nullptr;
    if (form == ExportForm::Torch && is_project) {
        return fmt::format(
            "attempt {} is an operator project, which PyTorch calls through its own binding; use --as {}",
            attempt.short_commit(), name_of(ExportForm::Project));
    }
    if (form != ExportForm::Project) return "";
    if (find_target(problem.target).build_project == nullptr)
        return fmt::format("this kernel is for {}, which has no operator projects", problem.target);
    if (!is_project && !problem.varying.empty())
        return "a native kernel becomes an operator project only at fixed sizes; use --as torch, or --as "
               "source";
    return "";
}

std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt) {
    std::vector forms{ExportForm::Torch, ExportForm::Source, ExportForm::Project};
    std::erase_if(forms, [&](ExportForm form) { return !export_obstacle(problem, attempt, form).empty(); });
    return forms;
}

std::vector<std::string> provenance(const ExportedKernel& kernel) {
    const auto& attempt = kernel.attempt;
    const auto& verdict = attempt.verdict;
    std::vector lines{
        fmt::format("Task: {}, at sizes {}", kernel.problem.label(), kernel.problem.describe_sizes()),
        fmt::format("Commit: {}, by {}", attempt.commit, attempt.author.name),
        fmt::format("Check: {}; {}", name_of(verdict.settings.check), verdict.correctness.message)};
    if (verdict.latency)
        lines.push_back(fmt::format("Latency: {} on {}", describe_result(verdict), verdict.latency->device));
    if (kernel.baseline) lines.push_back("Speed-up: " + describe_baseline(*kernel.baseline));
    if (!kernel.evaluation.empty()) lines.push_back("For evaluation: " + describe_evaluation(kernel));
    for (const auto& note : kernel.notes) lines.push_back("Note: " + note);
    return lines;
}

}  // namespace evokernel
