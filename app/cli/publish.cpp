#include "app/cli/publish.h"

#include "app/cli/output.h"
#include "core/report/views.h"

namespace evokernel::cli {
namespace {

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

}  // namespace

Command& with_report_flags(Command& command, ReportFlags& flags) {
    return command.text("--html", "FILE", flags.html, "Write a page with plots, which needs no other file")
        .text("--csv", "FILE", flags.csv, "Write every number, for a spreadsheet")
        .text("--subject", "ARM", flags.subject, "The arm that the others are compared with")
        .flag("--details", flags.details, "Also print each attempt's rates and each task");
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

}  // namespace evokernel::cli
