#include "app/cli/command.h"
#include "app/cli/recorded.h"
#include "core/service/engine.h"

namespace evokernel::cli {
namespace {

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

void declare_promote(Command& program) {
    program.add("promote", "Verify the emulator's best kernel on a real NPU, at full size", promote)
        .task()
        .problem_flags()
        .host_flags();
}

}  // namespace evokernel::cli
