#include <csignal>
#include <thread>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/target.h"
#include "core/base/terminal.h"

namespace evokernel::cli {
namespace {

void declare_commands(Command& program) {
    for (const auto declare :
         {declare_run,    declare_verify,     declare_try,     declare_compile, declare_promote,
          declare_doctor, declare_estimate,   declare_inspect, declare_extract, declare_gui,
          declare_log,    declare_show,       declare_why,     declare_repair,  declare_revoke,
          declare_report, declare_experiment, declare_memory,  declare_models,  declare_export,
          declare_mcp,    declare_setup})
        declare(program);
}

void check_together(const Arguments& arguments) {
    for (const auto& target : arguments.targets) find_target(target);
    if (const auto& check = arguments.engine.check; check.check == Check::Strict && check != CheckSettings{})
        throw InputError("--tolerance belongs to --check paper; the strict check works out its own");
}

/// The first interrupt asks the work to stop, so that what is done gets reported; the second ends the
/// program.
std::stop_token stop_on_interrupt() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const std::stop_source source;
    std::thread([signals, source] {
        int signal = 0;
        sigwait(&signals, &signal);
        source.request_stop();
        sigwait(&signals, &signal);
        std::_Exit(128 + signal);
    }).detach();
    return source.get_token();
}

ExitStatus fail(ExitStatus status, const char* message, bool as_json) {
    // It may be one of these two that cannot be written.
    if (as_json) std::puts(printable_json(dump({{"error", message}}, 2)).c_str());
    std::fflush(stdout);
    Progress().set_activity("");
    std::fprintf(stderr, "evokernel: %s\n", printable(message).c_str());
    return status;
}

ExitStatus main(int count, char** words) {
    // Read apart from the rest, so that even a command line that does not parse is answered in JSON.
    const bool as_json = std::find(words, words + count, std::string_view("--json")) != words + count;
    try {
        Arguments arguments{.json = as_json, .stop = stop_on_interrupt()};
        const auto action = Command::parse(count, words, arguments, declare_commands);
        check_together(arguments);
        if (action) offer_set_up(words[1], arguments);
        const auto status = action ? action(arguments) : ExitStatus::Done;
        flush_output();
        return status;
    } catch (const InputError& error) {
        return fail(ExitStatus::BadInput, error.what(), as_json);
    } catch (const std::exception& error) {
        return fail(ExitStatus::Fault, error.what(), as_json);
    }
}

}  // namespace
}  // namespace evokernel::cli

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
    return static_cast<int>(evokernel::cli::main(count, words));
}
