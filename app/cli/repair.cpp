#include "core/workspace/repair.h"

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/engine/records.h"

namespace evokernel::cli {
namespace {

ExitStatus repair(const Arguments& arguments) {
    const auto& folder = arguments.engine.workspace;
    const auto done = repair_workspace(folder);
    const bool was_rebuilt = !done.fault.empty();
    if (was_rebuilt) {
        const Records opened(folder, Workspace::Access::Write);  // which carries out the revocations again
    }
    if (arguments.json) {
        print_json({{"rebuilt", was_rebuilt},
                    {"fault", or_null(was_rebuilt, [&] { return done.fault; })},
                    {"kept", or_null(!done.kept.empty(), [&] { return done.kept; })},
                    {"attempts", done.attempts},
                    {"losses", done.losses}});
    } else if (!was_rebuilt) {
        print_line(fmt::format(
            "The database is sound, and has the history's {} attempts. Nothing was changed.", done.attempts));
    } else {
        print_line(
            fmt::format("Found: {}\nRebuilt the database with {} attempts, {} items and {} value updates.",
                        done.fault, done.attempts, done.items, done.updates));
        for (const auto& loss : done.losses) print_line(loss);
        if (!done.kept.empty()) print_line("The old database is kept as " + done.kept.string());
    }
    return ExitStatus::Done;
}

}  // namespace

void declare_repair(Command& program) {
    program.add("repair", "Check the database, and rebuild a damaged one from the history", repair);
}

}  // namespace evokernel::cli
