#include "app/cli/publish.h"
#include "core/records/records.h"
#include "core/service/reporting.h"

namespace evokernel::cli {
namespace {

struct Flags {
    std::vector<std::string> folders;
    ReportFlags report;
};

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

ExitStatus report(const Arguments& arguments, Flags flags) {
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

void declare_report(Command& program) {
    const auto flags = std::make_shared<Flags>();
    auto reporting =
        program.add("report", "Rates, speed-ups and cost, for workspaces side by side or an experiment",
                    [flags](const Arguments& arguments) { return report(arguments, *flags); });
    with_report_flags(reporting, flags->report)
        .list("FOLDER", "", flags->folders, "Workspaces, or an experiment's results (default: the workspace)")
        .check_flags();
}

}  // namespace evokernel::cli
