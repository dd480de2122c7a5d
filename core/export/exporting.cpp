#include "core/export/exporting.h"

#include "core/backend/language/language.h"
#include "core/base/hash.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/authorship.h"
#include "core/export/folder.h"
#include "core/export/torch_export.h"
#include "core/pool/verifiers.h"
#include "core/task/task_key.h"

namespace evokernel {
namespace {

constexpr auto kAsFound =
    "To export it at the sizes that it was found at, give the --fit that it was run with";

/// More would keep the emulator busy for hours.
constexpr double kMostExportedEmulatedFlops = 2e11;

/// Changes a kernel on its way out, and verifies each change.
class Finishing {
public:
    Finishing(ExportedKernel& kernel, Verifiers& verifiers, const ExportProgress& progress)
        : kernel_(kernel), verifiers_(verifiers), progress_(progress) {}

    void restore_sizes(const Sizes& kept) try {
        const auto found = kernel_.attempt.candidate;
        kernel_.baseline.reset();
        kernel_.problem = written_problem(kept);
        kernel_.attempt.candidate = candidate_at(kernel_.problem, found);
        const auto* deed = found.schedule ? "its schedule was lowered again" : "its source was built again";
        if (const auto fault = adopt(Source(kernel_.attempt.candidate.source)))
            throw FailedOnExport(
                "it was found at {}, and when {} at the written sizes, it did not pass: {}\n{}", found_at_,
                deed, *fault, kAsFound);
        kernel_.notes.push_back(fmt::format("it was found at {}; {} for this export, and {}", found_at_, deed,
                                            too_large_.empty() ? "verified" : "is unchecked at these sizes"));
    } catch (const InputError& error) {
        throw cannot_restore(error);
    } catch (const compiler::Unsupported& error) {
        throw cannot_restore(error);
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
        if (passes(verdict))
            kernel_.six_strings = std::move(text);
        else
            kernel_.notes.push_back("there is no six-string file, since the project did not pass as one: " +
                                    abridge(verdict.feedback(), 400));
    }

private:
    InputError cannot_restore(const std::exception& cause) const {
        return InputError("it was found at {}, and cannot be verified at the written sizes: {}\n{}",
                          found_at_, cause.what(), kAsFound);
    }

    /// What the compiler wrote all of can be had even where no trial can be run.
    Problem written_problem(const Sizes& kept) {
        const auto& found = kernel_.problem;
        const auto options = options_as_written(found, kept);
        const bool is_generated = is_all_generated(kernel_.attempt.candidate);
        Problem written;
        if (is_generated && find_target(found.target).emulator != nullptr) {
            written = verifiers_.here().oracle().outline(found.task, options, false);
            if (written.flops > kMostExportedEmulatedFlops)
                too_large_ = fmt::format("{:.3g} GFLOP are too much for the emulator", written.flops / 1e9);
        }
        try {
            if (too_large_.empty()) written = verifiers_.load(found.task, options);
        } catch (const InputError& error) {
            if (!is_generated) throw;
            too_large_ = std::string(split(error.what(), ';').front());
        }
        if (!too_large_.empty()) {
            written = verifiers_.here().outline(found.task, options);
            written.id = content_hash({content_key(written), written.target + written.chip});
        }
        written.hardware = found.hardware;
        return written;
    }

    Verdict verify(const Source& source) {
        const auto& settings = kernel_.attempt.verdict.settings;
        if (too_large_.empty()) return verifiers_.verify(kernel_.problem, source, settings);
        progress_("compiling");
        auto verdict = verifiers_.here().verifier().build(kernel_.problem, source);
        verdict.settings = settings;
        if (verdict.compile.status == GateStatus::Passed)
            verdict.correctness.message =
                fmt::format("it compiles, but is unchecked at these sizes ({})", too_large_);
        return verdict;
    }

    bool passes(const Verdict& verdict) const {
        return too_large_.empty()
                   ? verdict.feasible()
                   : verdict.compile.status == GateStatus::Passed && verdict.outcome() != Outcome::Infeasible;
    }

    /// Makes `source` the kernel, or says how it failed.
    std::optional<std::string> adopt(const Source& source) {
        auto verdict = verify(source);
        if (!passes(verdict) && verdict.outcome() == Outcome::Undecided)
            throw EnvironmentError("the export has to be verified again, and there is no verdict here: {}",
                                   verdict.feedback());
        if (!passes(verdict)) return verdict.feedback();
        kernel_.attempt.candidate.source = source;
        kernel_.attempt.verdict = std::move(verdict);
        return std::nullopt;
    }

    ExportedKernel& kernel_;
    Verifiers& verifiers_;
    const ExportProgress& progress_;
    std::string found_at_ = kernel_.problem.describe_sizes();
    std::string too_large_;  ///< why nothing is run at the written sizes, if it is not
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
    if (restores && options.wants_speedup && kernel.is_checked()) add_speedup(kernel, verifiers);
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
