#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/submission.h"
#include "core/domain/stamp.h"
#include "core/domain/verdict_text.h"
#include "core/pool/verifiers.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

ExitStatus estimate(const Arguments& arguments) {
    const auto file = arguments.task_file();
    const auto submission = read_submission(arguments.candidate);
    auto options = arguments.options_for(arguments.target_or("ascend-emu"));
    options.fit = options.fit.value_or(Fit::None);
    if (find_target(options.target).emulator == nullptr)
        throw InputError("only an emulated target can estimate a latency, and {} is not one", options.target);
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip

    Verifiers verifiers({.allow_no_sandbox = arguments.engine.allow_no_sandbox,
                         .effort = {.studies_tasks = false, .paper_trials = 0}},
                        arguments.stop);
    Progress progress;
    progress.set_activity("Running a sample of its blocks, at the task's sizes");
    const auto task = read_task(file, options.passed);
    const bool may_compile = submission.steps || GeneratedFile::read(submission.text());
    const auto problem =
        may_compile ? verifiers.here().outline(task, options) : verifiers.load(task, options);
    const auto [candidate, notes] = receive_for_sizes(problem, submission);
    for (const auto& note : notes) progress.note(note);
    const auto verdict = verifiers.here().verifier().sample(problem, candidate.source, {});
    const bool has_failed = verdict.outcome() == Outcome::Infeasible;
    auto failure = has_failed ? verdict.feedback() : verdict.compile.message + verdict.correctness.message;
    progress.set_activity("");

    const auto& latency = verdict.latency;
    if (arguments.json) {
        print_json({{"sizes", problem.sizes},
                    {"latency_us", or_null(latency, &Latency::microseconds)},
                    {"latency_kind", name_of(LatencyKind::Modelled)},
                    {"latency", encode(verdict)["latency"]},
                    {"notes", notes},
                    {"failure", or_null(!latency, [&] { return failure; })}});
    } else {
        print_line(latency ? fmt::format("At {}: {}", problem.describe_sizes(), describe_latency(*latency))
                           : failure);
    }
    if (latency) return ExitStatus::Done;
    return has_failed ? ExitStatus::Negative : ExitStatus::Fault;
}

}  // namespace

void declare_estimate(Command& program) {
    program.add("estimate", "Model an Ascend kernel's latency at sizes too large to run", estimate)
        .task()
        .text("CANDIDATE", "", program.arguments().candidate,
              "A kernel's file, a schedule, a six-string file or an operator project's folder",
              Command::Required)
        .problem_flags();
}

}  // namespace evokernel::cli
