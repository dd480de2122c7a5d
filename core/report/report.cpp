#include "core/report/report.h"

#include <cmath>
#include <set>

namespace evokernel::report {
namespace {

using Tasks = std::vector<std::vector<TaskRun>>;
using Measure = std::function<std::optional<double>(const TaskRun&)>;

constexpr std::size_t kAtTheEnd = SIZE_MAX;

constexpr std::size_t kMostAttemptsShown = 1000;

constexpr double kNear = 1.5;
constexpr double kClearWin = 1.1;

/// Each task's mean over those of its runs that have the measure.
Sample sample_of(const Tasks& tasks, const Measure& measure) {
    Sample sample;
    for (const auto& runs : tasks) {
        Sample own;
        for (const auto& run : runs) {
            if (const auto value = measure(run)) own.push_back(*value);
        }
        if (!own.empty()) sample.push_back(mean_of(own));
    }
    return sample;
}

std::optional<Speedups> speedups_of(const Tasks& tasks, const Measure& speedup) {
    auto sample = sample_of(tasks, [&](const TaskRun& run) {
        const auto value = run.degenerate ? std::nullopt : speedup(run);
        return value && *value > 0 && std::isfinite(*value) ? std::optional(std::log(*value)) : std::nullopt;
    });
    if (sample.empty()) return std::nullopt;
    const auto faster = std::ranges::count_if(sample, [](double logarithm) { return logarithm > 0; });
    for (auto& each : sample) each = std::exp(each);
    return Speedups{sample.size(),
                    quantile(sample, 0.5),
                    quantile(sample, 0.25),
                    quantile(sample, 0.75),
                    estimate_geometric_mean(sample),
                    static_cast<double>(faster) / static_cast<double>(sample.size())};
}

Step step_after(const TaskRun& run, std::size_t attempts) {
    return attempts > run.steps.size() ? run.end : run.steps[attempts - 1];
}

std::optional<bool> is_near_best(const TaskRun& run, const Step& step, const Options& options) {
    const auto best = options.best_known.find(run.problem);
    if (best == options.best_known.end()) return std::nullopt;
    return step.best_us && *step.best_us <= best->second * (1 + options.within);
}

Standing standing_of(const Tasks& tasks, std::size_t attempts, const Options& options) {
    const auto step = [&](const TaskRun& run) { return step_after(run, attempts); };
    Standing standing{
        tasks.size(),
        estimate_share(
            sample_of(tasks, [&](const TaskRun& run) { return step(run).has_compiled ? 1.0 : 0.0; })),
        estimate_share(sample_of(tasks, [&](const TaskRun& run) { return step(run).is_solved ? 1.0 : 0.0; })),
        speedups_of(tasks, [&](const TaskRun& run) { return step(run).over_draft; })};
    if (attempts == kAtTheEnd) standing.over_pytorch = speedups_of(tasks, &TaskRun::over_pytorch);
    const auto near =
        sample_of(tasks, [&](const TaskRun& run) { return is_near_best(run, step(run), options); });
    if (!near.empty()) standing.near_best = estimate_share(near);
    return standing;
}

/// By problem, as the mean over its runs.
std::map<std::string, double> attempts_needed(const Tasks& tasks, int budget, const Options& options) {
    std::map<std::string, double> needed;
    for (const auto& runs : tasks) {
        if (!options.best_known.contains(runs.front().problem)) continue;
        needed[runs.front().problem] =
            sample_of({runs}, [&](const TaskRun& run) {
                const auto near = std::ranges::find_if(
                    run.steps, [&](const Step& step) { return *is_near_best(run, step, options); });
                return static_cast<double>((near == run.steps.end() ? budget : near - run.steps.begin()) + 1);
            }).front();
    }
    return needed;
}

std::optional<Race> race_of(const std::map<std::string, double>& own,
                            const std::map<std::string, double>& subject) {
    if (own.empty()) return std::nullopt;
    Sample all;
    Sample ours;
    Sample subjects;
    for (const auto& [problem, attempts] : own) {
        all.push_back(attempts);
        if (!subject.contains(problem)) continue;
        ours.push_back(attempts);
        subjects.push_back(subject.at(problem));
    }
    return Race{all.size(), estimate_mean(all),
                ours.empty() ? std::nullopt : std::optional(estimate_ratio(subjects, ours))};
}

/// By problem, as the mean over those of its runs in which the first attempt was timed.
std::map<std::string, double> regrets_of(const Tasks& tasks, std::size_t budget,
                                         const std::map<std::string, double>& least) {
    std::map<std::string, double> regrets;
    for (const auto& runs : tasks) {
        const auto sample = sample_of({runs}, [&](const TaskRun& run) -> std::optional<double> {
            if (run.steps.empty() || !run.steps.front().best_us || budget < 2) return std::nullopt;
            double sum = 0;
            for (std::size_t attempts = 2; attempts <= budget; ++attempts) {
                const double time = step_after(run, attempts).best_us.value_or(*run.steps.front().best_us);
                sum += std::max(std::log(time / least.at(run.problem)), 0.0);
            }
            return sum / static_cast<double>(budget - 1);
        });
        if (!sample.empty()) regrets[runs.front().problem] = sample.front();
    }
    return regrets;
}

/// The mean of what `measure` gives for each step, by its number.
std::optional<double> share_of_steps(
    const Tasks& tasks, const std::function<std::optional<bool>(std::size_t, const Step&)>& measure) {
    Sample sample;
    for (const auto& runs : tasks) {
        for (const auto& run : runs) {
            for (std::size_t number = 0; const auto& step : run.steps) {
                if (const auto holds = measure(++number, step)) sample.push_back(*holds ? 1 : 0);
            }
        }
    }
    return sample.empty() ? std::nullopt : std::optional(mean_of(sample));
}

std::optional<Closing> closing_of(const Tasks& tasks, const std::map<std::string, double>& regrets,
                                  const std::map<std::string, double>& subjects,
                                  const std::map<std::string, double>& least) {
    const auto race = race_of(regrets, subjects);
    if (!race) return std::nullopt;
    auto firsts = sample_of(tasks, [&](const TaskRun& run) {
        return run.first_us && least.contains(run.problem)
                   ? std::optional(std::log(*run.first_us / least.at(run.problem)))
                   : std::nullopt;
    });
    for (auto& each : firsts) each = std::exp(each);
    const auto& ratio = race->subject_over_this;
    return Closing{race->attempts,
                   ratio && std::isfinite(ratio->value + ratio->low + ratio->high) ? ratio : std::nullopt,
                   estimate_geometric_mean(firsts),
                   share_of_steps(tasks,
                                  [](std::size_t number, const Step& step) {
                                      return number > 3 && step.own_speedup
                                                 ? std::optional(*step.own_speedup >= 1 / kNear)
                                                 : std::nullopt;
                                  }),
                   share_of_steps(tasks, [](std::size_t, const Step& step) {
                       return step.own_speedup >= kClearWin && step.least_rise
                                  ? std::optional(*step.least_rise > 0)
                                  : std::nullopt;
                   })};
}

std::vector<ItemValue> mean_values(const std::vector<Run>& runs) {
    std::map<std::string, ItemValue> by_item;
    for (const auto& run : runs) {
        for (const auto& [item, is_planted, value] : run.values) {
            auto& sum = by_item.try_emplace(item, ItemValue{item, is_planted}).first->second.value;
            sum = {sum.q + value.q / static_cast<double>(runs.size()), sum.visits + value.visits};
        }
    }
    std::vector<ItemValue> values;
    values.reserve(by_item.size());
    for (const auto& [item, value] : by_item) values.push_back(value);
    std::ranges::stable_sort(values, std::greater{}, [](const ItemValue& each) { return each.value.q; });
    return values;
}

Summary summarise(const Arm& arm, const std::string& target, std::size_t longest, const Options& options) {
    Summary summary{
        .arm = arm.name, .target = target, .runs = arm.runs.size(), .values = mean_values(arm.runs)};
    std::map<std::string, std::size_t> places;
    for (const auto& run : arm.runs) {
        for (const auto& task : run.tasks) {
            if (task.target != target) continue;
            const auto [place, is_new] = places.emplace(task.problem, places.size());
            (is_new ? summary.tasks.emplace_back() : summary.tasks[place->second]).push_back(task);
            summary.attempts += task.steps.size();
            summary.usage += task.usage;
            if (task.kind) summary.kind = task.kind;
        }
    }
    summary.end = standing_of(summary.tasks, kAtTheEnd, options);
    for (std::size_t attempts = 1; attempts <= std::min(longest, kMostAttemptsShown); ++attempts)
        summary.by_attempt.push_back(standing_of(summary.tasks, attempts, options));
    std::map<std::string, Tasks> families;
    for (const auto& runs : summary.tasks) families[runs.front().family].push_back(runs);
    for (const auto& [family, tasks] : families)
        summary.by_family[family] = standing_of(tasks, kAtTheEnd, options);
    return summary;
}

void for_each_task(const std::vector<Arm>& arms, const std::function<void(const TaskRun&)>& visit) {
    for (const auto& arm : arms) {
        for (const auto& run : arm.runs) std::ranges::for_each(run.tasks, visit);
    }
}

}  // namespace

std::map<std::string, double> best_of(const std::vector<Arm>& arms) {
    std::map<std::string, double> best;
    for_each_task(arms, [&](const TaskRun& task) {
        if (!task.best_us()) return;
        auto& known = best.try_emplace(task.problem, *task.best_us()).first->second;
        known = std::min(known, *task.best_us());
    });
    return best;
}

Report make_report(const std::vector<Arm>& arms, Options options) {
    const bool has_fixed_best = !options.best_known.empty();
    if (!has_fixed_best && arms.size() > 1) options.best_known = best_of(arms);
    if (options.subject.empty() && !arms.empty()) options.subject = arms.front().name;
    std::set<std::string> targets;
    std::size_t longest = 0;
    for_each_task(arms, [&](const TaskRun& task) {
        targets.insert(task.target);
        longest = std::max(longest, task.steps.size());
    });

    Report report{options, has_fixed_best};
    std::vector<std::map<std::string, double>> needed;
    std::map<std::string, double> subject_needed;
    std::vector<std::map<std::string, double>> regrets;
    std::map<std::string, double> subject_regrets;
    auto least = best_of(arms);
    for (auto& [problem, time] : least) {
        if (options.best_known.contains(problem)) time = std::min(time, options.best_known.at(problem));
    }
    for (const auto& target : targets) {
        for (const auto& arm : arms) {
            auto summary = summarise(arm, target, longest, options);
            if (summary.tasks.empty()) continue;
            summary.label = targets.size() == 1 ? arm.name : fmt::format("{} on {}", arm.name, target);
            const int budget = arm.budget > 0 ? arm.budget : static_cast<int>(longest);
            needed.push_back(attempts_needed(summary.tasks, budget, options));
            regrets.push_back(options.best_known.empty()
                                  ? std::map<std::string, double>()
                                  : regrets_of(summary.tasks,
                                               std::min(static_cast<std::size_t>(budget), kMostAttemptsShown),
                                               least));
            if (arm.name == options.subject) {
                subject_needed.insert(needed.back().begin(), needed.back().end());
                subject_regrets.insert(regrets.back().begin(), regrets.back().end());
            }
            report.summaries.push_back(std::move(summary));
        }
    }
    for (std::size_t i = 0; auto& summary : report.summaries) {
        const bool is_subject = summary.arm == options.subject;
        summary.race = race_of(needed[i], subject_needed);
        summary.closing = closing_of(summary.tasks, regrets[i++], subject_regrets, least);
        if (summary.race && is_subject) summary.race->subject_over_this.reset();
        if (summary.closing && is_subject) summary.closing->subject_over_this.reset();
    }
    return report;
}

}  // namespace evokernel::report
