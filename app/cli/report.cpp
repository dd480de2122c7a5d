#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/engine/records.h"
#include "core/engine/reporting.h"
#include "core/experiment/results.h"
#include "core/experiment/runner.h"
#include "core/report/views.h"

namespace evokernel::cli {
namespace {

struct ReportFlags {
    std::vector<std::string> folders;
    std::string html;
    std::string csv;
    std::string subject;
    bool details = false;
};

struct ExperimentFlags {
    std::string file;
    std::string verdicts;
    std::vector<std::string> arms;
    ReportFlags report;
};

void print_tables(const report::Report& report, bool with_details) {
    if (report.summaries.empty()) return print_line("There are no attempts to report.");
    for (std::string_view gap; const auto& table : report::tables_of(report)) {
        if (table.is_detail && !with_details) continue;
        print_line(fmt::format("{}{}\n{}", std::exchange(gap, "\n"), table.title, table.note));
        std::vector<std::vector<std::string>> rows;
        for (const auto& row : table.rows)
            std::ranges::transform(row, std::back_inserter(rows.emplace_back()), &report::Cell::text);
        print_table(rows);
    }
}

void publish(const Results& results, const ReportFlags& flags, bool as_json) {
    auto options = results.options;
    if (!flags.subject.empty()) {
        if (std::ranges::count(results.arms, flags.subject, &report::Arm::name) == 0)
            throw InputError("--subject: the report has no arm `{}`", flags.subject);
        options.subject = flags.subject;
    }
    const auto report = report::make_report(results.arms, options);
    if (results.unfinished > 0)
        Progress().note(fmt::format("{} runs are not finished, and are left out", results.unfinished));
    if (!flags.html.empty()) write_file(flags.html, report::to_html(report));
    if (!flags.csv.empty()) write_file(flags.csv, report::to_csv(report));
    if (as_json)
        fmt::print("{}\n", report::to_json(report));
    else
        print_tables(report, flags.details);
}

Results results_in(const std::vector<std::string>& folders, const Arguments& arguments) {
    if (folders.size() == 1 && is_results_folder(folders.front())) return Results::read(folders.front());
    Results results;
    for (const fs::path folder : folders) {
        if (!fs::exists(folder / "evokernel.toml"))
            throw InputError("{} is no workspace; name workspaces, or one experiment's results",
                             folder.string());
        const Records records(folder, Workspace::Access::Read);
        auto name = records.workspace().folder().filename().string();
        if (std::ranges::count(results.arms, name, &report::Arm::name) > 0) name = folder.string();
        results.arms.push_back({name, {run_of(records.outlines(), arguments.engine.check)}});
    }
    return results;
}

ExitStatus report(const Arguments& arguments, ReportFlags flags) {
    if (const auto& usual = arguments.engine.workspace; flags.folders.empty())
        flags.folders.push_back(
            is_results_folder(usual) ? usual : Workspace(usual, Workspace::Access::Read).folder());
    auto results = results_in(flags.folders, arguments);
    for (auto& arm : results.arms) {
        for (auto& run : arm.runs) {
            std::erase_if(run.tasks, [&](const report::TaskRun& task) {
                return !arguments.targets.empty() && std::ranges::count(arguments.targets, task.target) == 0;
            });
        }
    }
    publish(results, flags, arguments.json);
    return ExitStatus::Done;
}

ExitStatus experiment(const Arguments& arguments, ExperimentFlags flags) {
    if (!arguments.targets.empty()) throw InputError("an experiment's target is set in its file");
    const auto experiment = Experiment::read(flags.file);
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
    if (flags.report.html.empty()) flags.report.html = results / "report.html";
    if (flags.report.csv.empty()) flags.report.csv = results / "report.csv";
    progress.set_activity("");
    publish(Results::read(results), flags.report, arguments.json);
    progress.note("The report is in " + flags.report.html);
    return ExitStatus::Done;
}

Command& with_report_flags(Command& command, ReportFlags& flags) {
    return command.text("--html", "FILE", flags.html, "Write a page with plots, which needs no other file")
        .text("--csv", "FILE", flags.csv, "Write every number, for a spreadsheet")
        .text("--subject", "ARM", flags.subject, "The arm that the others are compared with")
        .flag("--details", flags.details, "Also print each attempt's rates and each task");
}

}  // namespace

void declare_report(Command& program) {
    const auto flags = std::make_shared<ExperimentFlags>();
    auto reporting =
        program.add("report", "Rates, speed-ups and cost, for workspaces side by side or an experiment",
                    [flags](const Arguments& arguments) { return report(arguments, flags->report); });
    with_report_flags(reporting, flags->report)
        .list("FOLDER", "", flags->report.folders,
              "Workspaces, or an experiment's results (default: the workspace)")
        .check_flags();
    auto running =
        program.add("experiment", "Run the arms of an experiment and report them; run again, it resumes",
                    [flags](const Arguments& arguments) { return experiment(arguments, *flags); });
    with_report_flags(running, flags->report)
        .text("FILE", "", flags->file, "The experiment, in TOML", Command::Required)
        .text("-o,--output", "DIR", program.arguments().output,
              "The folder of results (default: NAME-results)")
        .list("--arm", "NAME", flags->arms, "Only this arm, and those that it comes after")
        .text("--verdicts", "FILE", flags->verdicts,
              "A cache of modelled verdicts to share with other experiments")
        .flag("--no-sandbox", program.arguments().engine.allow_no_sandbox,
              "Go on even where no sandbox works")
        .generator_flags();
}

}  // namespace evokernel::cli
