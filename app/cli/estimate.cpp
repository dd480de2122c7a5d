#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/ascend/project/reading.h"
#include "core/domain/verdict_text.h"
#include "core/service/engine.h"
#include "core/verify/kernel_process.h"
#include "core/verify/static_gates.h"

namespace evokernel::cli {
namespace {

ExitStatus estimate(const Arguments& arguments) {
    const auto file = arguments.task_file();
    const auto source = read_candidate(arguments.candidate);
    auto options = arguments.options_for(arguments.target_or("ascend-emu"));
    options.fit = options.fit.value_or(Fit::None);
    if (find_target(options.target).device_library.empty())
        throw InputError("only an emulated target can estimate a latency, and {} is not one", options.target);
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip

    const auto sandbox = Sandbox::detect(arguments.engine.allow_no_sandbox);
    Oracle oracle(sandbox, arguments.stop, {.studies_tasks = false, .paper_trials = 0});
    const Progress progress;
    progress.set_activity("Building the kernel for the task's sizes");
    const auto problem = load_problem(oracle, file, options);
    Verdict verdict;
    const auto library =
        pass_static_gates(Toolchain(sandbox, arguments.stop), &oracle, problem, source, verdict);
    std::string failure =
        library || !verdict.feedback().empty() ? verdict.feedback() : verdict.compile.message;
    auto status = verdict.outcome() == Outcome::Infeasible ? ExitStatus::Negative : ExitStatus::Fault;
    try {
        progress.set_activity("Running a sample of its blocks");
        if (library) verdict.latency = estimate_latency(sandbox, arguments.stop, problem, *library);
    } catch (const Rejection& rejection) {
        failure = rejection.what();
        if (dynamic_cast<const NotEmulated*>(&rejection) == nullptr) status = ExitStatus::Negative;
    }
    progress.set_activity("");

    const auto& latency = verdict.latency;
    if (arguments.json) {
        print_json({{"sizes", problem.sizes},
                    {"latency_us", or_null(latency.has_value(), [&] { return latency->microseconds; })},
                    {"latency_kind", name_of(LatencyKind::Modelled)},
                    {"latency", encode(verdict)["latency"]},
                    {"failure", or_null(!latency, [&] { return failure; })}});
    } else {
        print_line(latency ? fmt::format("At {}: {}", problem.describe_sizes(), describe_latency(*latency))
                           : failure);
    }
    return latency ? ExitStatus::Done : status;
}

}  // namespace

void declare_estimate(Command& program) {
    program.add("estimate", "Model an Ascend kernel's latency at sizes too large to run", estimate)
        .task()
        .text("CANDIDATE", "", program.arguments().candidate,
              "A kernel's file, a six-string file or an operator project's folder", Command::Required)
        .problem_flags();
}

}  // namespace evokernel::cli
