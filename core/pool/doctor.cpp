#include "core/pool/doctor.h"

#include <nlohmann/json.hpp>

#include "core/backend/target.h"
#include "core/base/paths.h"
#include "core/pool/link.h"
#include "core/worker/orders.h"

namespace evokernel {
namespace {

class Doctor {
public:
    Doctor(const DoctorOptions& options, const std::function<void(const Checkup&)>& tell,
           std::stop_token stop)
        : options_(options), tell_(tell), stop_(std::move(stop)) {}

    void visit(Host host) {
        host.allow_no_sandbox = host.allow_no_sandbox || (host.is_here() && options_.allow_no_sandbox);
        const auto wanted = options_.targets.empty() ? host.targets : options_.targets;
        const auto witness = transcribe(transcript);
        Shell shell(host, stop_);
        const auto devices = host.slurm ? std::vector<std::string>{""} : devices_of(host);
        for (const auto& device : devices) {
            Link link(shell, device,
                      [&](const std::string& note) { transcript += fmt::format("# {}\n\n", note); });
            const auto subject = host.name == kLocalHost ? "this machine" : link.name();
            try {
                if (device == devices.front() && !check(link, subject, "", true)) return;
                for (const auto& target : wanted.empty() ? target_names() : wanted) {
                    const bool is_well =
                        check(link, fmt::format("{}: {}", subject, target), target, !wanted.empty());
                    if (is_well && device == devices.front() && find_target(target).accelerator != nullptr)
                        sound_devices_.push_back({host, target, checkups.back().subject});
                }
            } catch (const EnvironmentError& error) {
                add({subject, "connection", Health::Failed, error.what(),
                     host.ssh.empty()
                         ? ""
                         : fmt::format("`ssh {} true` must work without a prompt", shell_quoted(host.ssh))});
                return;
            }
        }
    }

    /// Once every link is closed, since one may hold a Slurm allocation.
    void go_on() {
        for (const auto& device : sound_devices_) {
            options_.go_on(device.host, device.target, [&](Checkup checkup) {
                checkup.subject = device.subject;
                add(std::move(checkup));
            });
        }
    }

    std::vector<Checkup> checkups;
    std::string transcript;

private:
    struct SoundDevice {
        Host host;
        std::string target;
        std::string subject;
    };

    /// Whether nothing failed or is missing.
    bool check(Link& link, const std::string& subject, const std::string& target, bool is_needed) {
        transcript += fmt::format("## {}\n\n", subject);
        if (!link.is_open_for(target)) link.open(target);
        const auto answer =
            link.ask(Order{Order::Action::Examine, {.target = target}}.to_json(), [](const auto&) {});
        transcript += answer.value("transcript", "");
        bool is_well = true;
        for (const auto& found : answer.at("checkups")) {
            auto health = parse_name<Health>(found.value("health", ""));
            if (health == Health::Missing && is_needed) health = Health::Failed;
            is_well = is_well && health < Health::Missing;
            add({subject, found.at("item"), health, found.at("detail"), found.at("remedy")});
        }
        return is_well;
    }

    void add(Checkup checkup) {
        transcript += fmt::format("# {}, {}: {}: {}\n\n", checkup.subject, checkup.item,
                                  name_of(checkup.health), checkup.detail);
        tell_(checkups.emplace_back(std::move(checkup)));
    }

    const DoctorOptions& options_;
    const std::function<void(const Checkup&)>& tell_;
    std::stop_token stop_;
    std::vector<SoundDevice> sound_devices_;
};

/// A host that lists its targets is left out when only others are asked about, and so is this machine if
/// hosts take them all.
std::vector<Host> hosts_to_visit(const DoctorOptions& options) {
    if (!options.hosts.empty()) return hosts_named(options.hosts);
    auto hosts = read_hosts();
    auto untaken = options.targets;
    const auto takes_none = [&](const Host& host) {
        std::erase_if(untaken,
                      [&](const auto& target) { return std::ranges::count(host.targets, target) > 0; });
        return std::ranges::find_first_of(host.targets, options.targets) == host.targets.end();
    };
    if (!options.targets.empty()) std::erase_if(hosts, takes_none);
    if (options.targets.empty() || !untaken.empty()) hosts.insert(hosts.begin(), {.name = kLocalHost});
    return hosts;
}

}  // namespace

Diagnosis examine(const DoctorOptions& options, const std::function<void(const Checkup&)>& tell,
                  const std::stop_token& stop) {
    Doctor doctor(options, tell, stop);
    for (const auto& host : hosts_to_visit(options)) doctor.visit(host);
    if (options.go_on) doctor.go_on();
    Diagnosis diagnosis{std::move(doctor.checkups), paths::user_cache() / "doctor.txt"};
    write_file(diagnosis.transcript, doctor.transcript);
    return diagnosis;
}

}  // namespace evokernel
