#include "core/pool/doctor.h"

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/service/device_proof.h"

namespace evokernel::cli {
namespace {

struct ThoroughFlags {
    bool is_asked = false;
    std::int64_t minutes = 7;  // which leaves the first checks and the last samples their share of ten
};

ExitStatus doctor(const Arguments& arguments, const ThoroughFlags& thorough) {
    const Progress progress;
    std::string subject;
    const auto print = [&](const Checkup& checkup) {
        if (arguments.json) return;
        progress.set_activity("");
        if (std::exchange(subject, checkup.subject) != checkup.subject) print_line(subject);
        const auto indented = [](const std::string& text) {
            return replace_all(text, "\n", "\n" + std::string(23, ' '));
        };
        print_line(
            fmt::format("  {:<9}{:<12}{}", name_of(checkup.health), checkup.item,
                        indented(checkup.detail + (checkup.remedy.empty() ? "" : "\n" + checkup.remedy))));
        progress.set_activity("Checking");
    };
    progress.set_activity("Checking");
    DoctorOptions options{arguments.targets, arguments.engine.hosts, arguments.engine.allow_no_sandbox};
    if (thorough.is_asked) {
        options.go_on = [&](const Host& host, const std::string& target, const auto& tell) {
            prove_device(target, {.allow_no_sandbox = options.allow_no_sandbox, .hosts = {host.name}},
                         std::chrono::minutes(thorough.minutes), tell, arguments.stop);
        };
    }
    const auto diagnosis = examine(options, print, arguments.stop);
    progress.set_activity("");

    auto checks = Json::array();
    for (const auto& [place, item, health, detail, remedy] : diagnosis.checkups)
        checks.push_back({{"subject", place},
                          {"item", item},
                          {"health", name_of(health)},
                          {"detail", detail},
                          {"remedy", remedy}});
    if (arguments.json)
        print_json({{"well", diagnosis.is_well()}, {"checks", checks}, {"transcript", diagnosis.transcript}});
    else
        print_line("Every command and its output is in " + diagnosis.transcript.string());
    return diagnosis.is_well() ? ExitStatus::Done : ExitStatus::Fault;
}

}  // namespace

void declare_doctor(Command& program) {
    auto& engine = program.arguments().engine;
    const auto thorough = std::make_shared<ThoroughFlags>();
    program.add("doctor", "Check each target and host, and say what is missing", doctor, thorough)
        .flag("--thorough", thorough->is_asked,
              "Also prove each GPU or NPU on unsafe kernels, the samples and an export")
        .whole_number(
            "--minutes", 0, 600, [thorough](std::int64_t minutes) { thorough->minutes = minutes; },
            "With --thorough, begin no sample after this long (default: 7)")
        .list("--host", "NAME", engine.hosts, "Only these hosts; `local` is this machine")
        .sandbox_flag();
}

}  // namespace evokernel::cli
