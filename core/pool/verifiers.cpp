#include "core/pool/verifiers.h"

#include <nlohmann/json.hpp>

#include "core/backend/language/language.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/authorship.h"
#include "core/domain/shrinking.h"
#include "core/domain/stamp.h"
#include "core/task/hidden.h"
#include "core/verify/written_sizes.h"

namespace evokernel {
namespace {

/// This machine takes the real devices' targets that no host does. Alone, it needs no worker for the others.
std::vector<Host> hosts_for(const Verifiers::Options& options) {
    if (!options.uses_pool) return {};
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

void note_host(const std::string& host, Verdict& verdict) {
    if (host != kLocalHost) verdict.host = host;
    if (verdict.sandbox == name_of(Isolation::None))
        verdict.warnings.push_back("it ran without a sandbox on " + host);
}

}  // namespace

Verifiers::Verifiers(const Options& options, const std::stop_token& stop, Tell tell)
    : options_(options),
      stop_(stop),
      tell_(std::move(tell)),
      pool_(
          hosts_for(options),
          [this] {
              options_.on_news();
              const std::scoped_lock lock(mutex_);
              has_news_ = true;
              news_.notify_all();
          },
          stop),
      cache_(options.verdict_cache, options.shares_timings) {}

Worker& Verifiers::here() {
    if (!here_)
        here_.emplace(
            Worker::Options{.allow_no_sandbox = options_.allow_no_sandbox, .effort = options_.effort}, stop_);
    return *here_;
}

template <class Result>
Result Verifiers::carry_out(const Order& order,
                            Result (Worker::*work)(const Order&, const Verifier::Progress&)) {
    const auto& problem = order.problem;
    if (!is_pooled(problem.target))
        return (here().*work)(
            order, [&](auto activity) { tell_({fmt::format("{}: {}", problem.label(), activity)}); });
    const auto text = dump(order.to_json());
    const auto sent = sent_ahead_.find(problem.id);
    const auto answer = await(sent != sent_ahead_.end() && sent->second.order == text
                                  ? sent_ahead_.extract(sent).mapped().answer
                                  : pool_.submit(problem.label(), problem.target, text));
    if constexpr (std::is_same_v<Result, Tried>) {
        auto tried = Tried::from_json(Json::parse(answer.result));
        note_host(answer.host, tried.verdict);
        return tried;
    } else {
        auto result = from_json_text<Result>(answer.result);
        if constexpr (std::is_same_v<Result, Verdict>) note_host(answer.host, result);
        return result;
    }
}

Problem Verifiers::load(const TaskSource& task, const TaskOptions& options, const std::string& device) {
    auto problem = carry_out(Order::to_load(task, options, device), &Worker::load);
    if (is_pooled(options.target))
        require_nothing_hidden(problem.task, task.folder);  // which a host cannot tell
    return problem;
}

Order Verifiers::order_to_verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                                 const std::optional<Rival>& rival) const {
    auto device = problem.hardware ? problem.hardware->name : "";
    if (rival && rival->latency.kind == LatencyKind::Measured) device = rival->latency.device;
    return {Order::Action::Verify,
            problem,
            device,
            source,
            settings,
            rival,
            options_.screens ? Emulation::Screen : Emulation::None};
}

Verdict Verifiers::verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                          const std::optional<Rival>& rival) {
    const bool is_to_model = !to_model_.empty() && std::exchange(to_model_, "") == problem.id;
    const auto verify = [&](const std::optional<Rival>& beside) {
        auto order = order_to_verify(problem, source, settings, beside);
        if (is_to_model) order.emulation = Emulation::Model;
        return carry_out(order, &Worker::verify);
    };
    // A host's emulator may be another build.
    return is_pooled(problem.target) ? verify(rival)
                                     : cache_.verdict(problem, source, settings, rival, verify);
}

Verdict Verifiers::verify_at_both_sizes(const Problem& problem, const Source& source,
                                        const CheckSettings& settings, const std::optional<Rival>& rival) {
    auto verdict = verify(problem, source, settings, rival);
    add_written_check(problem, source, verdict);
    return verdict;
}

Tried Verifiers::try_out(const Problem& problem, const Source& source, const CheckSettings& settings,
                         const std::optional<Rival>& rival) {
    auto order = order_to_verify(problem, source, settings, rival);
    order.action = Order::Action::Try;
    auto tried = carry_out(order, &Worker::try_out);
    add_written_check(problem, source, tried.verdict);
    return tried;
}

void Verifiers::add_written_check(const Problem& problem, const Source& source, Verdict& verdict) {
    verdict.is_shrunken = was_shrunk(problem);
    if (verdict.is_shrunken && verdict.feasible() && verdict.settings.check == Check::Strict &&
        !GeneratedFile::read(source.text()))
        record_written_check(check_as_written(problem, {source}, *verdict.latency), verdict);
}

Gate Verifiers::check_as_written(const Problem& problem, const Candidate& candidate,
                                 const Latency& latency) try {
    if (!is_all_generated(candidate) && GeneratedFile::read(candidate.source.text()))
        return {GateStatus::Skipped,
                "it is an edit of a built-in kernel, which has the shrunken sizes written in"};
    tell_({problem.label() + ": checking at the written sizes"});
    const auto source_for = [&](const Problem& written) { return candidate_at(written, candidate).source; };
    if (!is_pooled(problem.target) || latency.kind == LatencyKind::Modelled) {
        return check_at_written_sizes(here().sandbox(), here().oracle(),
                                      {problem, latency, candidate.schedule.has_value(), source_for}, stop_);
    }
    // A host or a device has room for the whole check.
    const auto written = load(problem.task, options_as_written(problem), latency.device);
    const auto verdict = verify(written, source_for(written), {});
    return verdict.feedback().empty() ? verdict.correctness : Gate{GateStatus::Failed, verdict.feedback()};
} catch (const compiler::Unsupported& refusal) {
    return {GateStatus::Failed, fmt::format("its schedule cannot be lowered: {}", refusal.what())};
} catch (const InputError& too_large) {
    return {GateStatus::Skipped, too_large.what()};
}

std::function<bool()> Verifiers::send_ahead(const Problem& problem, const Source& source,
                                            const CheckSettings& settings,
                                            const std::optional<Rival>& rival) {
    if (!is_pooled(problem.target)) return nullptr;
    const auto order = dump(order_to_verify(problem, source, settings, rival).to_json());
    const auto answer = pool_.submit(problem.label(), problem.target, order);
    sent_ahead_[problem.id] = {order, answer};
    return [this, answer] { return is_ready(answer); };
}

Baseline Verifiers::compare_with_pytorch(const Problem& problem, const Attempt& attempt, bool compile,
                                         const std::vector<TaskSource>& others) {
    auto baseline = carry_out({.action = Order::Action::Compare,
                               .problem = problem,
                               .device = attempt.verdict.latency->device,
                               .source = attempt.candidate.source,
                               .settings = attempt.verdict.settings,
                               .compiles = compile,
                               .others = others},
                              &Worker::compare);
    baseline.commit = attempt.commit;
    return baseline;
}

bool Verifiers::is_ready(const std::shared_future<Pool::Answer>& answer) {
    const bool has_come = answer.wait_for(Seconds(0)) == std::future_status::ready;
    for (const auto& message : pool_.take_messages()) tell_(message);
    return has_come;
}

Pool::Answer Verifiers::await(const std::shared_future<Pool::Answer>& answer) {
    while (!is_ready(answer)) {
        std::unique_lock lock(mutex_);
        if (!news_.wait(lock, stop_, [&] { return std::exchange(has_news_, false); })) throw Cancelled();
    }
    return answer.get();
}

}  // namespace evokernel
