#include "app/cli/report.h"

#include "app/cli/output.h"
#include "core/base/own_files.h"
#include "core/base/terminal.h"
#include "core/records/records.h"
#include "core/report/views.h"
#include "core/service/reporting.h"

namespace evokernel::cli {
namespace {

struct Flags {
    std::vector<std::string> folders;
    ReportFlags report;
};

void print_tables(const report::Report& report, bool with_details) {
    if (report.summaries.empty()) return print_line("There are no tasks to report.");
    for (std::string_view gap; const auto& table : report::tables_of(report)) {
        if (table.is_detail && !with_details) continue;
        print_line(fmt::format("{}{}\n{}", std::exchange(gap, "\n"), table.title, table.note));
        std::vector<std::vector<std::string>> rows;
        for (const auto& row : table.rows)
            std::ranges::transform(row, std::back_inserter(rows.emplace_back()), &report::Cell::text);
        print_table(rows);
    }
}

/// A report that the user has changed stays, and the new one goes beside it.
fs::path free_name(const fs::path& folder, std::string_view extension, std::string_view text) {
    auto file = folder / fmt::format("report.{}", extension);
    for (int copy = 2; !may_replace(file, text); ++copy)
        file = folder / fmt::format("report-{}.{}", copy, extension);
    return file;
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

ExitStatus report_on(const Arguments& arguments, Flags flags) {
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
    publish(results, flags.report, arguments.json);
    return ExitStatus::Done;
}

}  // namespace

Command& with_report_flags(Command& command, ReportFlags& flags) {
    return command.text("--html", "FILE", flags.html, "Write a page with plots, which needs no other file")
        .text("--csv", "FILE", flags.csv, "Write every number, for a spreadsheet")
        .text("--subject", "ARM", flags.subject, "The arm that the others are compared with")
        .flag("--details", flags.details, "Also print each attempt's rates and each task");
}

fs::path publish(const Results& results, const ReportFlags& flags, bool as_json) {
    auto options = results.options;
    if (!flags.subject.empty()) {
        if (std::ranges::count(results.arms, flags.subject, &report::Arm::name) == 0)
            throw InputError("--subject: the report has no arm `{}`", flags.subject);
        options.subject = flags.subject;
    }
    const auto report = report::make_report(results.arms, options);
    if (results.unfinished > 0)
        Progress().note(fmt::format("{} runs are not finished, and are left out", results.unfinished));
    std::vector<std::pair<fs::path, std::string>> files;
    const auto add = [&](const std::string& named, std::string_view extension, auto make) {
        if (named.empty() && flags.folder.empty()) return fs::path();
        auto text = make(report);
        auto file = named.empty() ? free_name(flags.folder, extension, text) : fs::path(named);
        check_replaceable(file, text);
        return files.emplace_back(std::move(file), std::move(text)).first;
    };
    auto page = add(flags.html, "html", report::to_html);
    add(flags.csv, "csv", report::to_csv);
    if (!flags.html.empty() && flags.html == flags.csv)
        throw InputError("--html and --csv name the same file");
    for (const auto& [file, text] : files) replace_file(file, text);
    if (as_json)
        fmt::print("{}\n", printable_json(report::to_json(report)));
    else
        print_tables(report, flags.details);
    return page;
}

void declare_report(Command& program) {
    const auto flags = std::make_shared<Flags>();
    auto reporting =
        program.add("report", "Rates, speed-ups and cost, for workspaces side by side or an experiment",
                    report_on, flags);
    with_report_flags(reporting, flags->report)
        .list("FOLDER", "", flags->folders, "Workspaces, or an experiment's results (default: the workspace)")
        .check_flags();
}

}  // namespace evokernel::cli
