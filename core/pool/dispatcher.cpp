#include "core/pool/dispatcher.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/task/hidden.h"

namespace evokernel {
namespace {

using namespace std::chrono_literals;

/// This machine takes the real devices' targets that no host does. Alone, it needs no worker for the others.
std::vector<Host> hosts_for(const Dispatcher::Options& options) {
    auto hosts = options.hosts.empty() ? read_hosts() : hosts_named(options.hosts);
    if (hosts.size() == 1 && hosts.front().name == kLocalHost) hosts.clear();
    for (auto& host : hosts) {
        for (const auto& target : host.targets) {
            if (std::ranges::count(target_names(), target) == 0)
                throw InputError("{}: [{}] lists '{}', and the targets are: {}", hosts_file().string(),
                                 host.name, target, join(target_names(), ", "));
        }
        if (!options.hosts.empty()) host.targets = target_names();
    }
    Host local{.name = kLocalHost};
    for (const auto& target : target_names()) {
        const auto takes_it = [&](const Host& host) { return std::ranges::count(host.targets, target) > 0; };
        if (find_target(target).accelerator != nullptr && std::ranges::none_of(hosts, takes_it))
            local.targets.push_back(target);
    }
    hosts.push_back(local);
    for (auto& host : hosts)
        host.allow_no_sandbox = host.allow_no_sandbox || (host.is_here() && options.allow_no_sandbox);
    return hosts;
}

}  // namespace

Dispatcher::Dispatcher(const Options& options, std::function<void(const Pool::Message&)> tell,
                       const std::stop_token& stop)
    : emulation_(options.screens ? Emulation::Screen : Emulation::None),
      tell_(std::move(tell)),
      stop_(stop),
      pool_(hosts_for(options), stop) {}

Problem Dispatcher::load(const TaskSource& task, const TaskOptions& options, const std::string& device) {
    auto problem =
        from_json_text<Problem>(await(pool_.submit(task.name, order_to_load(task, options, device))).result);
    require_nothing_hidden(problem.task, task.folder);  // which only this machine can tell
    return problem;
}

std::function<bool()> Dispatcher::send_ahead(const Problem& problem, const Source& source,
                                             const CheckSettings& settings,
                                             const std::optional<Rival>& rival) {
    const auto order = order_to_verify(problem, source, settings, rival, emulation_);
    const auto answer = pool_.submit(problem.label(), order);
    sent_ahead_[problem.id] = {content_hash({dump(order)}), answer};
    return [this, answer] { return is_ready(answer, 0ms); };
}

Verdict Dispatcher::verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                           const std::optional<Rival>& rival) {
    const bool models = std::exchange(to_model_, "") == problem.id;
    const auto order =
        order_to_verify(problem, source, settings, rival, models ? Emulation::Model : emulation_);
    const auto sent = sent_ahead_.find(problem.id);
    const bool was_sent = sent != sent_ahead_.end() && sent->second.order == content_hash({dump(order)});
    const auto answer =
        await(was_sent ? sent_ahead_.extract(sent).mapped().answer : pool_.submit(problem.label(), order));
    auto verdict = from_json_text<Verdict>(answer.result);
    if (answer.host != kLocalHost) verdict.host = answer.host;
    if (verdict.sandbox == name_of(Isolation::None))
        verdict.warnings.push_back("it ran without a sandbox on " + answer.host);
    return verdict;
}

Baseline Dispatcher::compare_with_pytorch(const Problem& problem, const Source& source,
                                          const CheckSettings& settings, bool compile,
                                          const std::vector<TaskSource>& others, const std::string& device) {
    const auto order = order_to_compare(problem, source, settings, compile, others, device);
    return from_json_text<Baseline>(await(pool_.submit(problem.label(), order)).result);
}

bool Dispatcher::is_ready(const std::shared_future<Pool::Answer>& answer,
                          std::chrono::milliseconds patience) {
    const bool has_come = answer.wait_for(patience) == std::future_status::ready;
    for (const auto& message : pool_.take_messages()) tell_(message);
    return has_come;
}

Pool::Answer Dispatcher::await(const std::shared_future<Pool::Answer>& answer) {
    while (!is_ready(answer, 20ms)) {
        if (stop_.stop_requested()) throw Cancelled();
    }
    return answer.get();
}

}  // namespace evokernel
