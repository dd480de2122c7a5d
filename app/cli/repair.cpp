#include "core/workspace/repair.h"

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/target.h"
#include "core/records/records.h"

namespace evokernel::cli {
namespace {

ExitStatus repair(const Arguments& arguments) {
    const auto& folder = arguments.engine.workspace;
    const auto done = repair_workspace(
        folder, [](const std::string& target) { return find_target(target).candidate_file(); });
    const bool was_rebuilt = !done.fault.empty();
    if (was_rebuilt) {
        const Records opened(folder, Workspace::Access::Write);  // which carries out the revocations again
    }
    if (arguments.json) {
        print_json({{"rebuilt", was_rebuilt},
                    {"fault", or_null(done.fault)},
                    {"kept", or_null(done.kept.string())},
                    {"attempts", done.attempts},
                    {"mended", done.mended},
                    {"losses", done.losses}});
        return ExitStatus::Done;
    }
    if (was_rebuilt)
        print_line(
            fmt::format("Found: {}\nRebuilt the database with {} attempts, {} items and {} value updates.",
                        done.fault, done.attempts, done.items, done.updates));
    else if (done.mended.empty() && done.losses.empty())
        print_line(fmt::format(
            "The database and the history are sound, with {} attempts. Nothing was changed.", done.attempts));
    else
        print_line(fmt::format("The database is sound, with {} attempts. The history needed mending.",
                               done.attempts));
    for (const auto& line : done.mended) print_line(line);
    for (const auto& line : done.losses) print_line(line);
    if (!done.kept.empty()) print_line("The old database is kept as " + done.kept.string());
    return ExitStatus::Done;
}

}  // namespace

void declare_repair(Command& program) {
    program.add("repair", "Check the database and the history, and mend each from the other", repair);
}

}  // namespace evokernel::cli
