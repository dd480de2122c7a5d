#include "app/cli/batch.h"
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/submission.h"
#include "core/service/engine.h"
#include "core/service/roles.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

constexpr auto kCandidateHelp =
    "A kernel's file, a schedule, a six-string file or an operator project's folder";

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

/// The commit that --parent names, if it is given.
std::string parent_in(const Records& records, const Problem& problem, const Arguments& arguments) {
    if (arguments.attempt.empty()) return "";
    const auto& parent = records.attempt(arguments.attempt);
    if (parent.problem != problem.id)
        throw InputError("attempt {} belongs to another problem", arguments.attempt);
    return parent.commit;
}

ExitStatus verify_one(const Arguments& arguments) {
    const auto file = arguments.task_file();
    read_submission(arguments.candidate);  // so that a mistyped path creates no workspace
    Progress progress;
    Engine engine(arguments.engine, [&](const Event& event) { progress.follow(event); }, arguments.stop);
    const auto target = arguments.target_or(engine.records().workspace().settings().target);
    const auto candidate = fs::weakly_canonical(arguments.candidate);
    const auto submission = read_submission(arguments.candidate, target);
    const auto& problem = engine.load(file, arguments.options_for(target)).problem;
    const auto& attempt =
        engine.verify_edit(problem.id, submission, parent_in(engine.records(), problem, arguments),
                           "From " + candidate.filename().string());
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

/// It only reads the workspace, if there is one, and so works beside a run.
ExitStatus try_one(const Arguments& arguments) {
    const auto file = arguments.task_file();
    const auto& engine = arguments.engine;
    std::optional<Records> records;
    if (fs::exists(engine.workspace / "workspace.db"))
        records.emplace(engine.workspace, Workspace::Access::Read);
    if (!records && !arguments.attempt.empty())
        throw InputError("there is no workspace in {} to find --parent in", engine.workspace.string());
    auto options = arguments.options_for(
        arguments.target_or((records ? records->workspace().settings() : Settings()).target));
    const auto submission = read_submission(arguments.candidate, options.target);
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip
    if (records) options.chip = chip_as_recorded(*records, file.stem(), options);
    const auto roles = roles_from(engine);

    Progress progress;
    Verifiers verifiers({engine.allow_no_sandbox, true, engine.hosts, engine.screens}, arguments.stop,
                        [&](const Pool::Message& message) {
                            message.is_lasting ? progress.note(message.text)
                                               : progress.set_activity(message.text);
                        });
    const auto problem = verifiers.load(read_task(file, options.passed), options);
    const bool is_recorded =
        records && std::ranges::any_of(records->outlines(), [&](const ProblemRecord& each) {
            return each.problem.id == problem.id;
        });
    auto record = is_recorded ? records->problem(problem.id) : ProblemRecord();
    record.problem = problem;
    progress.follow(events::ProblemAdded{{problem}});
    auto tried =
        try_submission({verifiers, engine.check, roles.auditor.get(), {}, arguments.stop}, record, submission,
                       records ? record.find(parent_in(*records, problem, arguments)) : nullptr, kHandEdit);
    tried.attempt.candidate.summary = "From " + fs::weakly_canonical(arguments.candidate).filename().string();
    for (const auto& note : tried.notes) progress.note(fmt::format("{}: {}", problem.label(), note));
    progress.set_activity("");
    if (arguments.json) {
        print_json(tried_json(tried));
    } else {
        print_verdict(tried.attempt.verdict);
        if (!tried.output.empty()) print_line(fmt::format("\nIt printed:\n{}\n", trim(tried.output)));
        print_line("Nothing was recorded");
    }
    return status_of(tried.attempt.verdict);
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
        .text("CANDIDATE", "", arguments.candidate, kCandidateHelp)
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

void declare_try(Command& program) {
    auto& arguments = program.arguments();
    program.add("try", "Verify a kernel and show what it prints, without recording it", try_one)
        .task()
        .text("CANDIDATE", "", arguments.candidate, kCandidateHelp, Command::Required)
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
