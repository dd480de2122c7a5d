#include "app/cli/publish.h"

#include "app/cli/output.h"
#include "core/base/own_files.h"
#include "core/base/terminal.h"
#include "core/report/views.h"

namespace evokernel::cli {
namespace {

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

}  // namespace evokernel::cli
