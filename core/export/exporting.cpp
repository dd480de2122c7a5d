#include "core/export/exporting.h"

#include "core/backend/language/language.h"
#include "core/compiler/ir/unsupported.h"
#include "core/export/folder.h"
#include "core/export/torch_export.h"
#include "core/pool/verifiers.h"

namespace evokernel {
namespace {

constexpr auto kAsFound =
    "To export it at the sizes that it was found at, give the --fit that it was run with";

/// Changes a kernel on its way out, and verifies each change.
class Finishing {
public:
    Finishing(ExportedKernel& kernel, Verifiers& verifiers, const ExportProgress& progress)
        : kernel_(kernel), verifiers_(verifiers), progress_(progress) {}

    void restore_sizes(const Sizes& kept) {
        const auto found_at = kernel_.problem.describe_sizes();
        const auto& schedule = kernel_.attempt.candidate.schedule;
        auto source = kernel_.attempt.candidate.source;
        try {
            kernel_.problem = written_problem(kept);
            source = source_at(kernel_.problem, kernel_.attempt.candidate);
        } catch (const InputError& error) {
            throw cannot_restore(found_at, error);
        } catch (const compiler::Unsupported& error) {
            throw cannot_restore(found_at, error);
        }
        const auto* deed = schedule ? "its schedule was lowered again" : "its source was built again";
        if (const auto fault = adopt(source))
            throw FailedOnExport(
                "it was found at {}, and when {} at the written sizes, it did not pass: {}\n{}", found_at,
                deed, *fault, kAsFound);
        kernel_.notes.push_back(
            fmt::format("it was found at {}; {} for this export, and verified", found_at, deed));
        kernel_.baseline.reset();
    }

    void make_project() {
        const auto& source = kernel_.attempt.candidate.source;
        if (source.project() == nullptr) {
            progress_("making an operator project");
            if (const auto& latency = kernel_.attempt.verdict.latency; latency && latency->preparation)
                kernel_.notes.emplace_back(
                    "an operator keeps nothing between calls, so this one prepares its weights in each");
            if (const auto fault = adopt(OperatorProject(project_format().from_native(
                    verifiers_.here().verifier().toolchain().tools(), kernel_.problem, source.text()))))
                throw FailedOnExport("as an operator project, it did not pass: {}", *fault);
            kernel_.notes.emplace_back(
                "it was a native file; the check and the latency are those of this project");
            kernel_.baseline.reset();
        }
        auto text = project_format().to_script(*source.project());
        const Source read_back = project_format().from_script(text).value();
        const auto verdict = read_back == source ? kernel_.attempt.verdict : verify(read_back);
        if (verdict.feasible())
            kernel_.six_strings = std::move(text);
        else
            kernel_.notes.push_back("there is no six-string file, since the project did not pass as one: " +
                                    abridge(verdict.feedback(), 400));
    }

private:
    static InputError cannot_restore(const std::string& found_at, const std::exception& cause) {
        return InputError("it was found at {}, and cannot be verified at the written sizes: {}\n{}", found_at,
                          cause.what(), kAsFound);
    }

    Problem written_problem(const Sizes& kept) {
        const auto& found = kernel_.problem;
        auto written = verifiers_.load(found.task, options_as_written(found, kept));
        written.hardware = found.hardware;
        return written;
    }

    Verdict verify(const Source& source) {
        return verifiers_.verify(kernel_.problem, source, kernel_.attempt.verdict.settings);
    }

    /// Makes `source` the kernel, or says how it failed.
    std::optional<std::string> adopt(const Source& source) {
        auto verdict = verify(source);
        if (verdict.outcome() == Outcome::Undecided)
            throw EnvironmentError("the export has to be verified again, and there is no verdict here: {}",
                                   verdict.feedback());
        if (!verdict.feasible()) return verdict.feedback();
        kernel_.attempt.candidate.source = source;
        kernel_.attempt.verdict = std::move(verdict);
        return std::nullopt;
    }

    ExportedKernel& kernel_;
    Verifiers& verifiers_;
    const ExportProgress& progress_;
};

Verifiers verifiers_for(const ExportOptions& options, const ExportProgress& progress,
                        const std::stop_token& stop) {
    return {{.allow_no_sandbox = options.allow_no_sandbox}, stop, [&](const auto& message) {
                progress(message.text);
            }};
}

ExportedKernel finished(const ProblemRecord& record, const Attempt& attempt, const ExportOptions& options,
                        const ExportProgress& progress, Verifiers& verifiers) {
    if (const auto obstacle = export_obstacle(record.problem, attempt, options.form); !obstacle.empty())
        throw InputError("{}", obstacle);
    if (attempt.is_outline) throw InputError("attempt {} has not been read whole", attempt.short_commit());
    ExportedKernel kernel{record.problem, attempt};
    if (record.baseline && record.baseline->commit == attempt.commit) kernel.baseline = record.baseline;
    const bool is_shrunken = was_shrunk(record.problem, options.kept);
    if (is_shrunken && options.as_found)
        kernel.notes.emplace_back("it is for the shrunken sizes, and not for the task as it is written");
    const bool restores = is_shrunken && !options.as_found;
    Finishing finishing(kernel, verifiers, progress);
    if (restores) finishing.restore_sizes(options.kept);
    if (restores && options.wants_speedup) add_speedup(kernel, verifiers);
    if (options.form == ExportForm::Project) finishing.make_project();
    return kernel;
}

}  // namespace

std::string Exported::summary() const {
    return fmt::format("Exported {} as {} files in {}\n  {}", kernel.attempt.short_commit(), files.size(),
                       folder.string(), join(provenance(kernel), "\n  "));
}

ExportedKernel prepare_export(const ProblemRecord& record, const Attempt& attempt,
                              const ExportOptions& options, const ExportProgress& progress,
                              const std::stop_token& stop) {
    auto verifiers = verifiers_for(options, progress, stop);
    return finished(record, attempt, options, progress, verifiers);
}

Exported export_attempt(const ProblemRecord& record, const Attempt& attempt, const ExportOptions& options,
                        const ExportProgress& progress, const std::stop_token& stop) {
    auto verifiers = verifiers_for(options, progress, stop);
    auto kernel = finished(record, attempt, options, progress, verifiers);
    auto files = options.form == ExportForm::Torch
                     ? checked_package(kernel, record, options, verifiers, progress)
                 : options.form == ExportForm::Source ? source_files(kernel)
                                                      : project_files(kernel);
    return {std::move(kernel), options.folder, write_export(std::move(files), options.folder)};
}

}  // namespace evokernel
