#include "app/cli/output.h"
#include "app/cli/report.h"
#include "core/experiment/runner.h"

namespace evokernel::cli {
namespace {

struct ExperimentFlags {
    std::string file;
    std::string verdicts;
    std::vector<std::string> arms;
    ReportFlags report;
};

ExitStatus experiment(const Arguments& arguments, ExperimentFlags flags) {
    if (arguments.targets.size() > 1) throw InputError("an experiment has one target");
    const auto experiment =
        Experiment::read(flags.file, arguments.targets.empty() ? "" : arguments.targets.front());
    Progress progress;
    const auto follow = [&](const Event& event) {
        if (const auto* failed = std::get_if<events::CallFailed>(&event))
            progress.note("No attempt: " + failed->message);
        if (!std::holds_alternative<events::ProblemAdded>(event)) progress.follow(event);
    };
    const fs::path results =
        arguments.output.empty() ? fs::path(flags.file).stem().string() + "-results" : arguments.output;
    auto engine = arguments.engine;
    engine.verdict_cache = flags.verdicts;
    try {
        run_experiment(experiment, {results, flags.arms, engine, follow, arguments.stop});
    } catch (const Cancelled&) {
        throw EnvironmentError("stopped. The same command resumes the experiment");
    }
    flags.report.folder = results;
    progress.set_activity("");
    const auto page = publish(Results::read(results), flags.report, arguments.json);
    progress.note("The report is in " + page.string());
    return ExitStatus::Done;
}

}  // namespace

void declare_experiment(Command& program) {
    const auto flags = std::make_shared<ExperimentFlags>();
    auto running =
        program.add("experiment", "Run the arms of an experiment and report them; run again, it resumes",
                    experiment, flags);
    with_report_flags(running, flags->report)
        .text("FILE", "", flags->file, "The experiment, in TOML", Command::Required)
        .text("-o,--output", "DIR", program.arguments().output,
              "The folder of results (default: NAME-results)")
        .list("--arm", "NAME", flags->arms, "Only this arm, and those that it comes after")
        .text("--verdicts", "FILE", flags->verdicts,
              "A cache of modelled verdicts to share with other experiments")
        .sandbox_flag()
        .generator_flags();
}

}  // namespace evokernel::cli
