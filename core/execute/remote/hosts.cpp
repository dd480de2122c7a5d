#include "core/execute/remote/hosts.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/toml.h"

namespace evokernel {
namespace {

constexpr int kMostJobs = 256;

/// A device or a time may be written as a number.
std::string word_of(const toml::node& node) {
    auto word = node.is_integer() ? std::to_string(node.as_integer()->get()) : from_toml::text(node);
    if (word.find('\0') != std::string::npos) throw InputError("it must not hold a NUL character");
    return word;
}

std::vector<std::string> words_of(const toml::node& node) { return from_toml::list(node, word_of); }

SlurmSettings slurm_from(const toml::node& node) {
    using from_toml::into;
    SlurmSettings slurm;
    std::vector<std::string> last_options;
    std::string cpus;
    std::vector<from_toml::Key> keys{{"cpus", into(cpus, word_of)},
                                     {"options", into(last_options, words_of)},
                                     {"jobs", into(slurm.jobs, 1, kMostJobs)}};
    for (const auto* key : {"partition", "gres", "time", "account"}) {
        keys.push_back({key, [&slurm, key](const toml::node& value) {
                            if (const auto word = word_of(value); !word.empty())
                                slurm.options.push_back(fmt::format("--{}={}", key, word));
                        }});
    }
    from_toml::read(node, keys);
    if (!cpus.empty()) slurm.step_options = {slurm.options.emplace_back("--cpus-per-task=" + cpus)};
    std::ranges::copy(last_options, std::back_inserter(slurm.options));
    return slurm;
}

Host host_from(const std::string& name, const toml::node& node) {
    using from_toml::into;
    const auto require = [&](bool holds, std::string_view complaint) {
        if (!holds) from_toml::throw_at(node, name, complaint);
    };
    require(node.is_table(), "it must be a table");
    Host host{.name = name};
    from_toml::read(node, {{"ssh", into(host.ssh, word_of)},
                           {"ssh_options", into(host.ssh_options, words_of)},
                           {"container", into(host.container, words_of)},
                           {"setup", into(host.setup, word_of)},
                           {"python", into(host.python, word_of)},
                           {"folder", into(host.folder, word_of)},
                           {"targets", into(host.targets, words_of)},
                           {"devices", into(host.devices, words_of)},
                           {"build", into(host.builds, from_toml::truth)},
                           {"allow_no_sandbox", into(host.allow_no_sandbox, from_toml::truth)},
                           {"slurm", into(host.slurm, slurm_from)}});
    require(name != kLocalHost && !name.empty() && !contains(name, ","), "it needs another name");
    require(!host.ssh.starts_with('-'),
            "it names an option for ssh, where a destination belongs. Use ssh_options");
    require(!host.slurm || host.devices.empty(),
            "it names devices, and Slurm chooses them. Use gres and jobs");
    require(std::set(host.devices.begin(), host.devices.end()).size() == host.devices.size(),
            "it names a device twice");
    return host;
}

}  // namespace

fs::path hosts_file() { return paths::user_config() / "hosts.toml"; }

std::vector<Host> read_hosts(const fs::path& file) {
    if (!fs::exists(file)) return {};
    std::vector<Host> hosts;
    for (const auto& [name, node] : read_toml(file))
        hosts.push_back(host_from(std::string(name.str()), node));
    return hosts;
}

std::vector<Host> hosts_named(const std::vector<std::string>& names) {
    auto all = read_hosts();
    all.push_back({.name = kLocalHost});
    std::vector<std::string> known;
    std::ranges::transform(all, std::back_inserter(known), &Host::name);
    for (const auto& name : names) {
        if (std::ranges::count(known, name) == 0)
            throw InputError("{} has no host '{}'; the hosts are: {}", hosts_file().string(), name,
                             join(known, ", "));
    }
    std::erase_if(all, [&](const Host& host) { return std::ranges::count(names, host.name) == 0; });
    return all;
}

}  // namespace evokernel
