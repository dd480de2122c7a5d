#include "core/generate/changes.h"

#include <cmath>
#include <set>

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"

namespace evokernel {
namespace {

constexpr double kLeastEffect = 0.01;
constexpr double kLeastShare = 0.05;

std::string_view first_word(std::string_view step) { return step.substr(0, step.find(' ')); }

/// A spelled-out step, less the name of its stage.
std::string nameless(std::string_view step) {
    const auto arguments = step.find(' ', step.find(' ') + 1);
    return fmt::format("{}{}", first_word(step), arguments == step.npos ? "" : step.substr(arguments));
}

/// Its word, and for a product's registers the side too, since one `unroll` has no bearing on another.
std::string topic_of(std::string_view step) {
    const auto word = std::string(first_word(step));
    return word != "unroll"              ? word
           : contains(step, " columns ") ? "unroll columns"
           : contains(step, " rows ")    ? "unroll rows"
                                         : word;
}

/// One kernel's parts in a region.
struct Side {
    const Schedule& schedule;
    const compiler::Outline& outline;
    std::vector<std::size_t> parts;

    std::vector<std::string> each(std::string Part::* field) const {
        return mapped(parts, [&](std::size_t part) { return outline.parts[part].*field; });
    }

    /// By their topics. Steps that form parts belong to none, so those are the whole kernel's, or left out.
    std::map<std::string, std::string> steps_taken(bool with_forming) const {
        std::map<std::string, std::string> taken;
        for (const auto part : parts) {
            for (const auto& step : outline.parts[part].steps) taken[topic_of(step)] += nameless(step) + "\n";
        }
        for (const auto line : split(with_forming ? std::string_view(outline.steps) : "", '\n')) {
            if (line.empty() || line.starts_with("part ")) break;
            taken[topic_of(line)] += line;
        }
        return taken;
    }

    /// As they would be written for any task.
    std::set<std::string> steps_asked() const {
        std::set<std::string> asked;
        for (const auto part : parts) {
            const auto own = compiler::steps_reaching(schedule.text, outline.parts[part].name);
            for (const auto& step : compiler::read_steps(compiler::generalised(compiler::text_of(own))))
                asked.insert(step.text());
        }
        return asked;
    }

    /// The share of its time that goes on the nests whose steps of a topic are not those of `other`, whose
    /// nests are the same.
    double share_changed(const std::string& topic, const Side& other) const {
        std::map<std::string, int> balance;
        for (const auto& [side, sign] : {std::pair{this, 1}, {&other, -1}}) {
            for (const auto part : side->parts) {
                for (const auto& step : side->outline.parts[part].steps)
                    balance[step] += topic_of(step) == topic ? sign : 0;
            }
        }
        std::set<std::string, std::less<>> nests;
        for (const auto& [step, count] : balance) {
            if (count != 0) nests.emplace(split(step, ' ').at(1));
        }
        double changed = 0;
        double whole = 0;
        for (const auto part : parts) {
            for (const auto& [nest, time] : outline.makeups[part].rough_times) {
                whole += time;
                changed += nests.contains(nest) ? time : 0;
            }
        }
        return std::max(std::round(100 * changed / whole) / 100, kLeastShare);
    }

    /// None if someone else wrote a part.
    std::map<std::string, double> amounts() const {
        std::map<std::string, double> sums;
        for (const auto part : parts) {
            if (outline.makeups[part].amounts.empty()) return {};
            for (const auto& [name, amount] : outline.makeups[part].amounts) sums[name] += amount;
        }
        return sums;
    }
};

Effects effects_between(const Side& from, const Side& to) {
    const auto before = from.amounts();
    const auto after = to.amounts();
    Effects effects;
    if (before.empty() || after.empty()) return effects;
    for (const auto& [name, amount] : before) {
        const double change = after.contains(name) ? std::log((after.at(name) + 1e-9) / (amount + 1e-9)) : 0;
        if (std::abs(change) >= kLeastEffect) effects[name] = std::round(change * 1000) / 1000;
    }
    const bool is_formed_anew = from.each(&Part::key) != to.each(&Part::key);
    const auto add_steps_only_in = [&](const Side& side, const Side& other, double sign) {
        auto others_taken = other.steps_taken(is_formed_anew);
        const auto others_asked = other.steps_asked();
        const auto asked = side.steps_asked();
        for (const auto& [topic, lines] : side.steps_taken(is_formed_anew)) {
            const bool is_new = !others_taken.contains(topic);
            for (const auto& step : asked) {
                if (topic_of(step) != topic || lines == others_taken[topic]) continue;
                const double amount = sign * (is_formed_anew ? 1 : side.share_changed(topic, other));
                if (is_new) effects[topic + " *"] = amount;
                if (!others_asked.contains(step)) effects[step] = amount;
            }
        }
    };
    add_steps_only_in(from, to, -1);
    add_steps_only_in(to, from, 1);
    return effects;
}

/// The positions of the parts of `schedule` that `other` has not, by their names.
std::set<std::size_t> changed_parts(ScheduleSpace& space, const Schedule& schedule, const Schedule& other) {
    std::set<std::string> kept;
    for (const auto& part : space.outline(other).parts) kept.insert(part.name + signature_of(part, other));
    std::set<std::size_t> changed;
    for (std::size_t position = 0; const auto& part : space.outline(schedule).parts) {
        if (!kept.contains(part.name + signature_of(part, schedule))) changed.insert(position);
        ++position;
    }
    return changed;
}

/// Moves the parts that share one of `operators` to `side`, with the rest of their operators. False if none
/// does.
bool take_overlapping(std::set<std::size_t>& left, Side& side, std::set<std::size_t>& operators) {
    return std::erase_if(left, [&](std::size_t part) {
               const auto& own = side.outline.makeups[part].operators;
               if (!operators.empty() && std::ranges::find_first_of(own, operators) == own.end())
                   return false;
               operators.insert(own.begin(), own.end());
               side.parts.insert(std::ranges::lower_bound(side.parts, part), part);
               return true;
           }) > 0;
}

}  // namespace

std::string signature_of(const Part& part, const Schedule& schedule) {
    const auto body = std::ranges::find(schedule.bodies, part.name, &Body::part);
    return fmt::format(
        "{} {}", part.key,
        body != schedule.bodies.end() ? content_hash({body->text}) : join(mapped(part.steps, nameless), ";"));
}

std::vector<Change> changes_between(ScheduleSpace& space, const Schedule& from, const Schedule& to) {
    auto old_parts = changed_parts(space, from, to);
    auto new_parts = changed_parts(space, to, from);
    std::vector<Change> changes;
    while (!old_parts.empty()) {
        Side before{from, space.outline(from)};
        Side after{to, space.outline(to)};
        std::set<std::size_t> operators;
        for (bool grows = true; grows;) {
            grows = take_overlapping(old_parts, before, operators);
            grows = take_overlapping(new_parts, after, operators) || grows;
        }
        if (after.parts.empty()) continue;
        const std::vector region(operators.begin(), operators.end());
        changes.push_back({region, before.each(&Part::name), after.each(&Part::name),
                           space.compiler().situation_of(region), effects_between(before, after)});
    }
    return changes;
}

Situation whole_situation(ScheduleSpace* space, const Problem& problem) {
    return space != nullptr
               ? space->compiler().situation_of({})
               : Situation{.hardware = hardware_for(problem).name, .work = problem.id.substr(0, 12)};
}

std::vector<std::string> removals_from(const Schedule& schedule) {
    std::vector<std::string> removals;
    for (const auto& step : compiler::read_steps(schedule.text)) {
        if (step.word == "vectorise") continue;  // nothing is gained by scalar code
        const bool is_bolder_inline = step.word == "inline" && step.text() != "inline *";
        auto removal = fmt::format("without {}{}", step.word, is_bolder_inline ? "; inline *" : "");
        if (std::ranges::count(removals, removal) == 0) removals.push_back(std::move(removal));
    }
    return removals;
}

}  // namespace evokernel
