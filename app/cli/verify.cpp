#include "app/cli/batch.h"
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/language.h"
#include "core/service/engine.h"

namespace evokernel::cli {
namespace {

/// Ends a command that has recorded one attempt.
ExitStatus report_recorded(const Attempt& attempt, const Arguments& arguments) {
    if (arguments.json) {
        print_json(attempt_json(attempt));
    } else {
        print_verdict(attempt.verdict);
        print_line("Recorded as " + attempt.short_commit());
    }
    return status_of(attempt.verdict);
}

ExitStatus verify_one(const Arguments& arguments) {
    const auto file = arguments.task_file();
    read_candidate(arguments.candidate);  // so that a mistyped path creates no workspace
    Progress progress;
    Engine engine(arguments.engine, [&](const Event& event) { progress.follow(event); }, arguments.stop);
    const auto target = arguments.target_or(engine.records().workspace().settings().target);
    const auto candidate = fs::weakly_canonical(arguments.candidate);
    const auto source = read_candidate_for(target, arguments.candidate);
    const auto& problem = engine.load(file, arguments.options_for(target)).problem;
    const auto parent = arguments.attempt.empty() ? "" : engine.records().attempt(arguments.attempt).commit;
    if (!parent.empty() && engine.records().problem(problem.id).find(parent) == nullptr) {
        throw InputError("attempt {} belongs to another problem", arguments.attempt);
    }
    const auto& attempt =
        engine.verify_edit(problem.id, source, parent, "From " + candidate.filename().string());
    progress.set_activity("");
    return report_recorded(attempt, arguments);
}

ExitStatus verify(const Arguments& arguments, const BatchOptions& batch) {
    if (!batch.list.empty()) {
        if (!arguments.candidate.empty()) throw InputError("give either CANDIDATE or --batch. See --help");
        if (!arguments.engine.hosts.empty() || arguments.engine.screens)
            throw InputError("--batch works on this machine, without --host or --screen");
        return verify_batch(arguments, batch);
    }
    if (batch != BatchOptions{})
        throw InputError("--results, --build-only, --rehearse and --trials go with --batch");
    if (arguments.candidate.empty())
        throw InputError("{} is required. See --help", arguments.tasks.empty() ? "TASK" : "CANDIDATE");
    return verify_one(arguments);
}

ExitStatus promote(const Arguments& arguments) {
    if (arguments.target_or("ascend-emu") != "ascend-emu")
        throw InputError("promote takes a kernel from ascend-emu to ascend, and needs no --target");
    const auto file = arguments.task_file();
    Progress progress;
    Engine engine(arguments.engine, [&](const Event& event) { progress.follow(event); }, arguments.stop);
    const auto emulated = engine.load(file, arguments.options_for("ascend-emu")).problem.id;
    const auto attempt = engine.promote(emulated);
    progress.set_activity("");
    return report_recorded(attempt, arguments);
}

}  // namespace

void declare_verify(Command& program) {
    auto& arguments = program.arguments();
    const auto batch = std::make_shared<BatchOptions>();
    program.add("verify", "Verify a kernel, and record the attempt", verify, batch)
        .task(Command::Optional)
        .text("CANDIDATE", "", arguments.candidate,
              "A kernel's file, a six-string file or an operator project's folder")
        .text("--batch", "LIST", batch->list, "Score the candidates of a CSV file or a folder instead")
        .text("--results", "FILE", batch->results, "Where --batch keeps its results, and resumes from")
        .flag("--build-only", batch->builds_only, "With --batch, run nothing")
        .flag("--rehearse", batch->rehearses,
              "With --batch, look for faults at the written sizes of a shrunk task")
        .whole_number(
            "--trials", 1, 100,
            [batch](std::int64_t count) { batch->paper_trials = static_cast<int>(count); },
            "With --batch, the trials of --check paper (default: 5)")
        .text("--parent", "ATTEMPT", arguments.attempt, "The attempt that it was edited from")
        .review_flags()
        .problem_flags()
        .check_flags()
        .host_flags();
}

void declare_promote(Command& program) {
    program.add("promote", "Verify the emulator's best kernel on a real NPU, at full size", promote)
        .task()
        .problem_flags()
        .host_flags();
}

}  // namespace evokernel::cli
