#include "core/search/known_times.h"

#include <cmath>
#include <set>

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/changes.h"

namespace evokernel {
namespace {

// A part's modelled time depends a little on what the parts before it leave in the cache.
constexpr double kModelledNoise = 0.005;
constexpr double kMeasuredNoise = 0.03;
constexpr double kPartNoise = 0.15;  // of a part that is measured by itself

template <class TimeOf>
std::optional<double> sum_over(const std::vector<Part>& all, const std::vector<std::string>& names,
                               const TimeOf& time_of) {
    double sum = 0;
    for (const auto& part : all) {
        if (std::ranges::count(names, part.name) == 0) continue;
        const auto* form = time_of(part);
        if (form == nullptr) return std::nullopt;
        sum += form->time();
    }
    return sum > 0 ? std::optional(sum) : std::nullopt;
}

/// What gives `part` the `wanted` steps in the place of those that it `has`, for each word where they differ.
std::string steps_to_trade(const std::string& part, const std::vector<compiler::Step>& has,
                           const std::vector<compiler::Step>& wanted) {
    std::map<std::string, std::array<std::string, 2>> by_word;
    for (const auto& step : has) by_word[step.word][0] += step.text() + "\n";
    for (const auto& step : wanted) by_word[step.word][1] += step.text() + "\n";
    std::string steps;
    for (const auto& [word, lines] : by_word) {
        if (lines[0] != lines[1]) steps += (lines[0].empty() ? "" : "without " + word + "\n") + lines[1];
    }
    return compiler::confined(steps, part, "");
}

}  // namespace

std::optional<double> share_of(const std::vector<std::string>& parts, const Candidate& candidate,
                               const Verdict& verdict) {
    if (!parts.empty() && parts.size() == candidate.parts.size()) return 1;
    double own = 0;
    double whole = 0;
    for (const auto& [name, microseconds] : verdict.latency.value().profile.parts) {
        whole += microseconds;
        own += std::ranges::count(parts, name) > 0 ? microseconds : 0;
    }
    return own > 0 ? std::optional(own / whole) : std::nullopt;
}

std::vector<std::string> all_parts(ScheduleSpace& space, const Schedule& schedule) {
    return mapped(space.outline(schedule).parts, &Part::name);
}

KnownTimes::KnownTimes(const std::vector<const Attempt*>& history) {
    for (const auto* attempt : history) {
        const auto& verdict = attempt->verdict;
        // With no rival, it is the first kernel to be timed on its machine.
        if (verdict.is_new_best() && !verdict.comparison) *this = KnownTimes({});
        const auto time = attempt->repeats == 0 ? of(verdict) : std::nullopt;
        if (!time) continue;
        attempts_[attempt->number] = *time;
        add(attempt->candidate, verdict, attempt->number);
    }
}

void KnownTimes::add(const Candidate& candidate, const Verdict& verdict, int attempt) {
    const auto time = of(verdict);
    if (!time) return;
    const auto times = candidate.schedule ? of_parts(candidate, verdict) : std::map<std::string, double>();
    if (verdict.is_new_best()) best_ = time;
    is_measured_ = verdict.latency->kind == LatencyKind::Measured;
    for (const auto& part : times.empty() ? std::vector<Part>() : candidate.parts) {
        auto& form = forms_
                         .try_emplace(signature_of(part, *candidate.schedule),
                                      Form{part, *candidate.schedule, attempt})
                         .first->second;
        form.sum += times.at(part.name);
        ++form.sightings;
    }
}

std::map<std::string, double> KnownTimes::of_parts(const Candidate& candidate, const Verdict& verdict) const {
    const auto whole = of(verdict);
    std::map<std::string, double> times;
    std::map<std::string, double> known;
    double fresh = 0;
    double left = whole.value_or(0);
    for (const auto& part : candidate.parts) {
        const auto share = whole ? share_of({part.name}, candidate, verdict) : std::nullopt;
        if (!share) return {};
        times[part.name] = *whole * *share;
        if (const auto* form = is_measured_ ? form_of(part, candidate.schedule.value()) : nullptr)
            left -= known[part.name] = form->time();
        else
            fresh += times[part.name];
    }
    if (known.empty()) return times;
    // If nothing is new, the old times were out by this much.
    if (fresh == 0) {
        for (auto& [name, time] : known) time *= *whole / (*whole - left);
        return known;
    }
    const double trust = 1 / (1 + std::pow(kMeasuredNoise * *whole / (kPartNoise * fresh), 2));
    const double factor = std::lerp(1.0, std::clamp(left / fresh, 0.5, 2.0), trust);
    for (auto& [name, time] : times) time = known.contains(name) ? known.at(name) : time * factor;
    return times;
}

double KnownTimes::noise(double microseconds) const {
    return is_measured_
               ? std::clamp(kMeasuredNoise * best_.value_or(0) / microseconds, kMeasuredNoise, kPartNoise)
               : kModelledNoise;
}

std::optional<double> KnownTimes::of(const Attempt& attempt) const {
    const auto found = attempts_.find(attempt.number);
    return found == attempts_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> KnownTimes::of(const Verdict& verdict) const {
    if (!verdict.feasible() || !verdict.latency || verdict.awaits_timing()) return std::nullopt;
    const auto& comparison = verdict.comparison;
    if (comparison && comparison->standing == Standing::Undecided) return std::nullopt;
    if (!comparison) return verdict.latency->microseconds;
    if (!best_) return verdict.is_new_best() ? std::optional(verdict.latency->microseconds) : std::nullopt;
    return *best_ / (comparison->standing == Standing::Tie ? 1 : comparison->speedup);
}

const KnownTimes::Form* KnownTimes::form_of(const Part& part, const Schedule& schedule) const {
    const auto found = forms_.find(signature_of(part, schedule));
    return found == forms_.end() ? nullptr : &found->second;
}

const KnownTimes::Form* KnownTimes::fastest_like(const Part& part) const {
    const Form* fastest = nullptr;
    for (auto each = forms_.lower_bound(part.key); each != forms_.end() && each->second.part.key == part.key;
         ++each) {
        if (fastest == nullptr || each->second.time() < fastest->time()) fastest = &each->second;
    }
    return fastest;
}

std::optional<double> KnownTimes::of(ScheduleSpace& space, const Schedule& schedule,
                                     const std::vector<std::string>& parts) const {
    return sum_over(space.outline(schedule).parts, parts,
                    [&](const Part& part) { return form_of(part, schedule); });
}

std::optional<double> KnownTimes::least_of(ScheduleSpace& space, const Schedule& schedule,
                                           const std::vector<std::string>& parts) const {
    return sum_over(space.outline(schedule).parts, parts,
                    [&](const Part& part) { return fastest_like(part); });
}

Schedule KnownTimes::with_best_parts(ScheduleSpace& space, Schedule schedule,
                                     std::vector<std::string>& borrowed) const {
    const auto start = schedule;
    const auto& parts = space.outline(start).parts;
    if (parts.size() == 1) return schedule;
    for (const auto& part : parts) {
        const auto* own = form_of(part, start);
        const auto* best = fastest_like(part);
        if (own == nullptr || std::log(own->time() / best->time()) <= noise(own->time())) continue;
        const auto take = [&](Schedule next) {
            if (next != schedule) borrowed.push_back(fmt::format("`{}` from #{}", part.name, best->attempt));
            schedule = std::move(next);
        };
        const auto& bodies = best->schedule.bodies;
        if (const auto body = std::ranges::find(bodies, best->part.name, &Body::part); body != bodies.end()) {
            take(space.with(schedule, *body));
            continue;
        }
        auto next = schedule;
        std::erase_if(next.bodies, [&](const Body& body) { return body.part == part.name; });
        next =
            space.with(next, steps_to_trade(part.name, compiler::steps_reaching(schedule.text, part.name),
                                            compiler::steps_reaching(best->schedule.text, best->part.name)));
        // A step may bear on more than its part, as `bind` does on what is fused.
        const auto& now = space.outline(next).parts;
        const auto traded = std::ranges::find(now, part.name, &Part::name);
        if (std::ranges::equal(now, parts, {}, &Part::key, &Part::key) && traded != now.end() &&
            form_of(*traded, next) == best)
            take(std::move(next));
    }
    return schedule;
}

}  // namespace evokernel
