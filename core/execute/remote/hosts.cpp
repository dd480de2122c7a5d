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

/// One table of the file. Whatever has not been asked for by the end is a mistake.
class Section {
public:
    Section(const fs::path& file, std::string name, const toml::node& node)
        : file_(file), name_(std::move(name)), node_(node) {
        if (!node.is_table()) refuse(node, "must be a table");
    }

    const toml::node* find(const std::string& key) {
        known_.push_back(key);
        return node_.as_table()->get(key);
    }

    std::string text(const std::string& key) {
        const auto* node = find(key);
        return node == nullptr ? "" : word(*node, key);
    }

    std::vector<std::string> list(const std::string& key) {
        const auto* node = find(key);
        if (node == nullptr) return {};
        if (!node->is_array())
            refuse(*node, fmt::format(R"(needs a list for {0}, as in {0} = ["a", "b"])", key));
        std::vector<std::string> words;
        for (const auto& element : *node->as_array()) words.push_back(word(element, key));
        return words;
    }

    bool flag(const std::string& key) {
        const auto* node = find(key);
        if (node != nullptr && !node->is_boolean()) refuse(*node, "needs true or false for " + key);
        return node != nullptr && node->value_or(false);
    }

    void require(bool holds, std::string_view complaint) const {
        if (!holds) refuse(node_, complaint);
    }

    void finish() const {
        for (const auto& [key, value] : *node_.as_table()) {
            if (std::ranges::count(known_, key.str()) == 0)
                refuse(value, fmt::format("has no setting `{}`; its settings are: {}", key.str(),
                                          join(known_, ", ")));
        }
    }

private:
    std::string word(const toml::node& node, const std::string& key) const {
        if (node.is_integer()) return std::to_string(node.as_integer()->get());
        if (!node.is_string() || node.as_string()->get().find('\0') != std::string::npos)
            refuse(node, "needs text in quotes for " + key);
        return node.as_string()->get();
    }

    [[noreturn]] void refuse(const toml::node& node, std::string_view complaint) const {
        throw InputError("{}:{}: [{}] {}", file_.string(), node.source().begin.line, name_, complaint);
    }

    const fs::path& file_;
    std::string name_;
    const toml::node& node_;
    std::vector<std::string> known_;
};

SlurmSettings slurm_from(Section section) {
    SlurmSettings slurm;
    for (const auto* key : {"partition", "gres", "time", "account"}) {
        if (const auto value = section.text(key); !value.empty())
            slurm.options.push_back(fmt::format("--{}={}", key, value));
    }
    if (const auto cpus = section.text("cpus"); !cpus.empty())
        slurm.step_options = {"--cpus-per-task=" + cpus};
    std::ranges::copy(slurm.step_options, std::back_inserter(slurm.options));
    std::ranges::copy(section.list("options"), std::back_inserter(slurm.options));
    if (const auto jobs = section.text("jobs"); !jobs.empty())
        slurm.jobs = static_cast<int>(std::min<long>(std::strtol(jobs.c_str(), nullptr, 10), kMostJobs + 1));
    section.require(slurm.jobs >= 1 && slurm.jobs <= kMostJobs,
                    fmt::format("needs from 1 to {} for jobs", kMostJobs));
    section.finish();
    return slurm;
}

Host host_from(const fs::path& file, const std::string& name, const toml::node& node) {
    Section section(file, name, node);
    Host host{.name = name,
              .ssh = section.text("ssh"),
              .ssh_options = section.list("ssh_options"),
              .container = section.list("container"),
              .setup = section.text("setup"),
              .python = section.text("python"),
              .folder = section.text("folder"),
              .targets = section.list("targets"),
              .devices = section.list("devices"),
              .builds = section.flag("build"),
              .allow_no_sandbox = section.flag("allow_no_sandbox")};
    if (const auto* slurm = section.find("slurm")) host.slurm = slurm_from({file, name + ".slurm", *slurm});
    section.finish();
    section.require(name != kLocalHost && !name.empty() && !contains(name, ","), "needs another name");
    section.require(!host.ssh.starts_with('-'),
                    "names an option for ssh, where a destination belongs. Use ssh_options");
    section.require(!host.slurm || host.devices.empty(),
                    "names devices, and Slurm chooses them. Use gres and jobs");
    section.require(std::set(host.devices.begin(), host.devices.end()).size() == host.devices.size(),
                    "names a device twice");
    return host;
}

}  // namespace

fs::path hosts_file() { return paths::user_config() / "hosts.toml"; }

std::vector<Host> read_hosts(const fs::path& file) {
    if (!fs::exists(file)) return {};
    std::vector<Host> hosts;
    for (const auto& [name, node] : read_toml(file))
        hosts.push_back(host_from(file, std::string(name.str()), node));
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
