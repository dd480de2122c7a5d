#include "core/export/torch_export.h"

#include <nlohmann/json.hpp>

#include "core/backend/language/language.h"
#include "core/backend/task_header.h"
#include "core/base/machine.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/latencies.h"
#include "core/export/forms.h"
#include "core/package/manifest.h"
#include "core/package/package.h"
#include "core/verify/on_device.h"
#include "core/verify/packaged.h"

namespace evokernel {
namespace {

constexpr std::int64_t kStudyMemoryPerTaskByte = 4;

/// The kernel's own, or else that of the built-in generator's fastest.
Schedule schedule_to_follow(const ExportedKernel& kernel, const ProblemRecord& record) {
    if (kernel.attempt.candidate.schedule) return *kernel.attempt.candidate.schedule;
    auto built_in = record.feasible(kernel.attempt.verdict.settings);
    std::erase_if(built_in, [](const Attempt* attempt) { return !attempt->candidate.schedule; });
    if (built_in.empty()) return {};
    sort_by_latency(built_in, *record.best(kernel.attempt.verdict.settings));
    return *built_in.front()->candidate.schedule;
}

Problem in_evaluation(const Problem& training, Verifiers& verifiers) {
    auto sizes = training.sizes;
    for (const auto& size : training.varying) sizes.erase(size.name);
    auto options = training.options_with(sizes);
    options.eval = true;
    auto problem = verifiers.load(training.task, options);
    problem.hardware = training.hardware;
    return problem;
}

/// Finds and verifies a kernel for a training kernel's model in evaluation mode.
tl::expected<ExportedKernel, std::string> kernel_for_evaluation(const ExportedKernel& training,
                                                                const Schedule& schedule,
                                                                Verifiers& verifiers) try {
    if (!training.is_checked()) return tl::unexpected<std::string>("it could not be checked at these sizes");
    ExportedKernel kernel{in_evaluation(training.problem, verifiers), training.attempt};
    const auto& problem = kernel.problem;
    if (problem.graph && task_header(problem) == task_header(training.problem) &&
        encode(problem).at("graph") == encode(training.problem).at("graph")) {
        kernel.baseline = training.baseline;
        if (kernel.baseline && kernel.baseline->module_us) kernel.baseline->module_note.clear();
        return kernel;
    }
    if (problem.graph) {
        // A body was written for the other graph.
        const auto compiler = compiler_for(problem);
        kernel.attempt.candidate = compiler.candidate_for(compiler.adapted({schedule.text}));
    }
    auto& verdict = kernel.attempt.verdict;
    verdict = verifiers.verify(problem, kernel.attempt.candidate.source, verdict.settings);
    if (verdict.outcome() == Outcome::Undecided)
        return tl::unexpected("it cannot be verified here: " + verdict.compile.message +
                              verdict.correctness.message);
    if (!verdict.feasible()) {
        return tl::unexpected(fmt::format(
            "{} did not pass in that mode: {}",
            problem.graph ? "the built-in generator's" : "PyTorch cannot export it, and this kernel",
            verdict.feedback()));
    }
    add_speedup(kernel, verifiers);
    return kernel;
} catch (const InputError& error) {
    return tl::unexpected(error.what());
} catch (const compiler::Unsupported& error) {
    return tl::unexpected(error.what());
}

Packaged::Study study_of(const ExportedKernel& kernel, Packaged& packaged, const ExportProgress& progress) {
    progress("studying the original model");
    auto study = packaged.study(kernel);
    if (!study) throw FailedOnExport("the original model does not run in a package: {}", study.error());
    return *std::move(study);
}

void note_findings(const Packaged::Study& study, ExportedKernel& kernel) {
    const auto& first = study.kernels.front();
    const auto& last = study.kernels.back();
    const auto note_obstacle = [&](std::string_view mode, const std::string& obstacle) {
        kernel.notes.push_back(
            fmt::format("{}ModelNew hands every call to the original, which has {}", mode, obstacle));
    };
    if (!first.obstacle.empty() && first.obstacle == last.obstacle)
        return note_obstacle(kernel.problem.eval || study.kernels.size() > 1 ? "" : "in training, ",
                             last.obstacle);
    if (!first.obstacle.empty()) note_obstacle("in training, ", first.obstacle);
    if (!last.obstacle.empty()) note_obstacle("in evaluation, ", last.obstacle);
    if (first.obstacle.empty() && !first.switched_off.empty()) {
        kernel.notes.push_back(
            fmt::format("in training, ModelNew uses the kernel only with {}, which `as_verified()` sets",
                        first.switched_off));
    }
}

/// A device's compiler is out of the bridge's reach. The package builds a CPU's kernel itself, as for a user.
std::map<std::string, fs::path> device_libraries(const ExportedKernel& kernel, const Toolchain& toolchain) {
    std::map<std::string, fs::path> libraries;
    if (find_target(kernel.problem.target).accelerator == nullptr) return libraries;
    const auto add = [&](const std::string& folder, const ExportedKernel& each) {
        const auto library = toolchain.build(each.problem, each.attempt.candidate.source.text());
        if (!library) throw FailedOnExport("it no longer builds: {}", library.error());
        libraries[folder] = *library;
    };
    add("", kernel);
    for (const auto& evaluation : kernel.evaluation) add(evaluation_folder(kernel), evaluation);
    return libraries;
}

}  // namespace

void add_speedup(ExportedKernel& kernel, Verifiers& verifiers) try {
    if (kernel.attempt.verdict.latency->kind == LatencyKind::Measured)
        kernel.baseline = verifiers.compare_with_pytorch(kernel.problem, kernel.attempt, false);
} catch (const Disturbed& cause) {
    kernel.notes.push_back(fmt::format("it has no speed-up, since {}", cause.what()));
} catch (const Cancelled&) {
    throw;
} catch (const Error& cause) {
    if (find_target(kernel.problem.target).runs_on_processors()) throw;
    kernel.notes.push_back(fmt::format("it has no speed-up, since PyTorch was not timed. {}", cause.what()));
}

ExportFiles checked_package(ExportedKernel& kernel, const ProblemRecord& record, const ExportOptions& options,
                            Verifiers& verifiers, const ExportProgress& progress) {
    const auto& toolchain = verifiers.here().verifier().toolchain();
    Packaged packaged(toolchain.tools().sandbox(), toolchain.tools().stop(), kernel.problem);
    if (!kernel.is_checked() &&
        kernel.problem.bytes() * kStudyMemoryPerTaskByte > this_machine().memory_bytes)
        throw InputError(
            "a package is made by watching the original model run, and with tensors of {} it does not fit "
            "this machine's memory. Use --as source, or export it on a larger machine",
            format_bytes(kernel.problem.bytes()));
    auto study = study_of(kernel, packaged, progress);
    if (!kernel.problem.eval && !study.kernels.front().serves_evaluation) {
        auto found = kernel_for_evaluation(kernel, schedule_to_follow(kernel, record), verifiers);
        if (found) {
            kernel.evaluation = {*std::move(found)};
            study = study_of(kernel, packaged, progress);
        } else {
            kernel.notes.push_back(fmt::format(
                "there is no kernel for evaluation, so after `.eval()` ModelNew uses the original "
                "({}). To find one, run the task with --eval",
                abridge(found.error(), 400)));
        }
    }
    note_findings(study, kernel);
    const bool checks = packaged.can_run() && kernel.is_checked();
    if (checks) {
        progress("checking the package");
        const DeviceLock lock(toolchain.tools().sandbox(), kernel.problem, toolchain.tools().stop());
        const auto checked = packaged.check(torch_files(kernel, study.text, options.falls_back),
                                            device_libraries(kernel, toolchain));
        if (!checked) throw FailedOnExport("its package failed its own check: {}", checked.error());
    }
    if (!checks)
        kernel.notes.emplace_back(
            "this machine cannot run the package; run its `check` where it will be used");
    return torch_files(kernel, study.text, options.falls_back);
}

}  // namespace evokernel
