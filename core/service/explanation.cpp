#include "core/service/explanation.h"

#include <cmath>

#include "core/domain/authorship.h"
#include "core/domain/latencies.h"
#include "core/domain/tensor.h"
#include "core/service/standing.h"

namespace evokernel {
namespace {

std::string admission_words(const PoolEntry& entry) {
    switch (entry.admission) {
        case Admission::Chosen: return fmt::format("chosen by {}", name_of(entry.merit));
        case Admission::Explored: return "chosen by exploration";
        case Admission::Pinned: return "pinned";
        case Admission::PassedOver: return fmt::format("passed over by {}", name_of(entry.merit));
        case Admission::NotSimilarEnough: return fmt::format("not among the {} most similar", entry.detail);
        case Admission::Banned: return "banned";
        case Admission::PinnedButRefused: return "pinned, but " + entry.detail;
        case Admission::LeftOut: return "left out, to see what it is worth";
        default: return entry.detail;
    }
}

double similarity_of(const PoolEntry* entry) { return entry->similarity.value_or(0); }
double value_of(const PoolEntry* entry) { return ranked_value(*entry); }
std::string speedup_at(const PoolEntry& entry, double deviations) {
    return as_factor(expected_speedup(entry, deviations));
}

/// What a recipe that was weighed was expected to do.
std::string expectation_of(const PoolEntry& entry) {
    const auto speed = [&](double deviations) { return speedup_at(entry, deviations); };
    return entry.uncertainty == 0
               ? fmt::format("it was known to make {}, {} as fast", entry.context, speed(0))
               : fmt::format("it was expected to make {}, {} as fast (likely {} to {})", entry.context,
                             speed(0), speed(-1), speed(1));
}
std::string_view value_name(const Attempt& attempt) {
    return attempt.stage == Stage::Drafting ? "drafting value" : "refining value";
}

/// By how much an entry missed the cut, if it lost on a number.
std::string shortfall_of(const Attempt& attempt, const PoolEntry& entry) {
    auto rivals = rivals_of(attempt, entry);
    const bool was_passed_over = entry.admission == Admission::PassedOver;
    if (was_passed_over && entry.promise && !entry.is_start_point())
        return fmt::format("likely {} to {}", speedup_at(entry, -1), speedup_at(entry, 1));
    const bool by_value = was_passed_over && entry.merit == Merit::Value;
    if (by_value || (was_passed_over && entry.merit == Merit::Similarity)) {
        const bool explored = std::ranges::count(rivals, Admission::Explored, &PoolEntry::admission) > 0;
        std::erase_if(rivals, [](const PoolEntry* rival) { return rival->admission != Admission::Chosen; });
        if (rivals.empty()) return explored ? "exploration took every slot" : "there was no slot to fill";
    } else if (entry.admission != Admission::NotSimilarEnough || rivals.empty()) {
        return "";
    }
    const auto measure = by_value ? value_of : similarity_of;
    const double gap = measure(std::ranges::min(rivals, {}, measure)) - measure(&entry);
    if (gap <= -0.0005) return "";
    if (gap < 0.0005) return by_value && entry.similarity ? "a tie, lost on similarity" : "a tie";
    return fmt::format("{:.3f} short in {}", gap,
                       !by_value           ? "similarity"
                       : entry.uncertainty ? "value plus uncertainty"
                                           : value_name(attempt));
}

std::string admission_of(const Attempt& attempt, const PoolEntry& entry) {
    const auto standing = fmt::format(
        "its {} of {:+.3f} ({}){} {}", value_name(attempt), entry.q_before,
        entry.visits == 0 ? "never tried here"
                          : fmt::format("{} visit{}", entry.visits, entry.visits == 1 ? "" : "s"),
        entry.uncertainty
            ? fmt::format(" for {}, plus its uncertainty of {:.3f},", entry.context, *entry.uncertainty)
            : "",
        describe_rank(attempt, entry));
    if (entry.admission == Admission::Pinned) return "got in because it was pinned";
    if (entry.admission == Admission::CarriedOver) return "is " + entry.detail;
    if (entry.admission == Admission::LookedUp) return "got in by API look-up: " + entry.detail;
    if (entry.admission == Admission::Explored)
        return fmt::format("got in by exploration, a {:.0f}% chance for each slot; {}",
                           100 * attempt.retrieval.epsilon, standing);
    if (entry.merit == Merit::Promise && entry.is_start_point())
        return fmt::format(
            "got in by promise: a refinement of it was expected to save {:.1f}% of the best time",
            100 * entry.promise.value_or(0));
    if (entry.merit == Merit::Promise && entry.detail.empty())
        return fmt::format("had the most promise of {}: {}", weighed_in(attempt), expectation_of(entry));
    if (entry.merit == Merit::Promise)
        return fmt::format("got in {}: {}", entry.detail, expectation_of(entry));
    return entry.merit == Merit::Hand    ? "was chosen by hand"
           : entry.merit == Merit::Value ? "got in by value: " + standing
                                         : fmt::format("got in by {}", name_of(entry.merit));
}

std::string use_of(const Attempt& attempt, const PoolEntry& entry) {
    if (const auto line = line_in_prompt(attempt, entry))
        return fmt::format(" It stands at line {} of the prompt.", *line);
    if (entry.use == Use::NotOffered || entry.admission == Admission::CarriedOver) return "";
    return fmt::format(" {} {}.", entry.use == Use::Applied ? "Its recipe" : "It was", describe_use(entry));
}

std::string update_of(const Attempt& attempt, const PoolEntry& entry) {
    const auto update = std::ranges::find(attempt.updates, entry.item, &ValueUpdate::item);
    if (update == attempt.updates.end()) return "";
    if (update->evidence && attempt.stage == Stage::Drafting && entry.merit == Merit::Promise)
        return fmt::format(" The draft earned it {:+.3f} towards its drafting value.", update->reward);
    if (update->evidence)
        return fmt::format(" Its {} there went from {:+.3f} to {:+.3f}.", value_name(attempt), entry.q_before,
                           entry.q_after);
    // Another task of the same round may have moved the value since it was retrieved.
    const double before = update->rate < 1
                              ? (entry.q_after - update->rate * update->reward) / (1 - update->rate)
                              : entry.q_before;
    const double shown = std::abs(before - entry.q_before) < 1e-9 ? entry.q_before : before;
    return fmt::format(" Its {0} became {1:.3f} + {2:.3g} x ({3:.3f} {4} {5:.3f}) = {6:+.3f}.",
                       value_name(attempt), shown, update->rate, update->reward, shown < 0 ? '+' : '-',
                       std::abs(shown), entry.q_after);
}

/// Similarity is measured from that of an average item, so a few shared words may not lift it above 0.
std::string likeness_of(const PoolEntry& entry) {
    if (!entry.similarity) return "";
    const auto words = join(entry.matched, ", ");
    if (*entry.similarity <= 0)
        return fmt::format(" Its similarity was {:.2f}, no more than an average item's{}.", *entry.similarity,
                           words.empty() ? "" : ", although it has the words " + words);
    return fmt::format(" Its similarity was {:.2f}{}.", *entry.similarity,
                       words.empty() ? "" : ", matching " + words);
}

std::string describe_change(const ChangeReward& change) {
    const auto name = change.parts.empty() ? "The kernel" : "`" + join(change.parts, "` with `") + "`";
    if (change.reached_us == 0) return fmt::format("{} failed, which earns {:+.0f}.", name, change.reward);
    return fmt::format("{} went from {} to {}{}, which earns {:+.3f}.", name,
                       format_duration(change.start_us), format_duration(change.reached_us),
                       change.known_us < change.start_us && change.reached_us < change.start_us
                           ? fmt::format(", where {} was known", format_duration(change.known_us))
                           : "",
                       change.reward);
}

std::string describe_changes(const Attempt& attempt) {
    constexpr std::size_t kMostShown = 6;
    const double raw = attempt.reward.value().raw;
    auto text = fmt::format(
        "Reward {:+.3f} ({}).", raw,
        !attempt.verdict.feasible() ? "infeasible"
        : raw == 0                  ? "a tie"
        : raw > 0 ? fmt::format("the log of {} the best kernel's speed", as_factor(std::exp(raw)))
                  : fmt::format("minus the log of {} the best kernel's time", as_factor(std::exp(-raw))));
    const auto& changes = attempt.changes;
    if (changes.size() == 1 && changes.front().reward == raw) return text;
    for (std::size_t i = 0; i < std::min(changes.size(), kMostShown); ++i)
        text += " " + describe_change(changes[i]);
    return changes.size() > kMostShown
               ? fmt::format("{} {} more parts changed.", text, changes.size() - kMostShown)
               : text;
}

}  // namespace

std::string_view describe_kind(const PoolEntry& entry) {
    return entry.kind ? name_of(*entry.kind) : "start point";
}

std::string describe_use(const PoolEntry& entry) {
    switch (entry.use) {
        case Use::Shown: return "in the prompt" + (entry.effect.empty() ? "" : ", and " + entry.effect);
        case Use::Ignored: return "in the prompt but not used, so no credit";
        case Use::Unused:
            return fmt::format("not used{}, so no credit",
                               entry.effect.empty() ? "" : " (" + entry.effect + ")");
        case Use::CutForLength: return "cut for length, so no credit";
        case Use::CutByHand: return "cut by hand, so no credit";
        default: return entry.effect;
    }
}

std::string reason_of(const PoolEntry& entry) {
    return admission_words(entry) + (entry.use == Use::NotOffered ? "" : "; " + describe_use(entry));
}

std::string describe_reason(const Attempt& attempt, const PoolEntry& entry) {
    const auto shortfall = entry.chosen ? "" : shortfall_of(attempt, entry);
    return shortfall.empty() ? reason_of(entry) : fmt::format("{}: {}", reason_of(entry), shortfall);
}

std::string describe_entry(const Attempt& attempt, const PoolEntry& entry) {
    const auto name = fmt::format(
        entry.is_start_point() ? fmt::runtime("The start point {},") : fmt::runtime("\"{}\""), entry.title);
    const auto likeness = likeness_of(entry);
    if (!entry.chosen)
        return fmt::format("{} stayed out ({}).{}", name, describe_reason(attempt, entry), likeness);
    return fmt::format("{} {}.{}{}{}", name, admission_of(attempt, entry), likeness, use_of(attempt, entry),
                       update_of(attempt, entry));
}

std::optional<int> line_in_prompt(const Attempt& attempt, const PoolEntry& entry) {
    if (!attempt.dialogue || !entry.was_used() || entry.is_start_point()) return std::nullopt;
    const std::string_view prompt = attempt.dialogue->prompt;
    auto place = prompt.find(fmt::format("# {}\n", entry.title));
    if (place == std::string_view::npos) place = prompt.find(entry.title);
    if (place == std::string_view::npos) return std::nullopt;
    return 1 + static_cast<int>(std::ranges::count(prompt.substr(0, place), '\n'));
}

std::optional<std::string> obstacle_to_redo(const Attempt& attempt, const PoolEntry& entry,
                                            std::string_view generator) {
    if (entry.is_start_point())
        return "a start point cannot be left out; choose another for the next attempt";
    if (is_carried_over(attempt)) return "the whole kernel came from this item";
    if (!entry.was_used())
        return fmt::format("#{} did not use this item, so leaving it out changes nothing", attempt.number);
    if (attempt.author.name != generator)
        return fmt::format("#{} was written by {}, and the generator is now {}", attempt.number,
                           attempt.author.name, generator);
    if (!attempt.dialogue && attempt.retrieval.seed == 0)
        return fmt::format("#{} was recorded without its seed", attempt.number);
    return std::nullopt;
}

std::string describe_retrieval(const Attempt& attempt) {
    const auto& retrieval = attempt.retrieval;
    if (attempt.by_hand())
        return "This is a hand edit, so nothing was retrieved and its reward goes to no item.";
    if (is_carried_over(attempt))
        return fmt::format("This verifies \"{}\" again. It is {}.", retrieval.pool.front().title,
                           retrieval.pool.front().detail);
    if (retrieval.pool.empty() && retrieval.start_points.empty())
        return "This draft read no memory, so no value moved.";
    const bool competes =
        attempt.author.name == kBuiltInGenerator && attempt.parent.empty() && attempt.verdict.comparison;
    std::string text =
        competes ? "The other kernels are someone else's, in part, so this is the compiler's own draft. "
                 : "";
    if (!retrieval.start_points.empty()) {
        const auto& start = retrieval.start_points.front();
        text = fmt::format("It started from {}, {} among {}. ", start.title, reason_of(start),
                           retrieval.start_points.size());
        if (!retrieval.borrowed.empty())
            text +=
                fmt::format("It took {}, where that part was faster. ", join(retrieval.borrowed, " and "));
    }
    std::vector<std::string> used;
    for (const auto& entry : retrieval.pool) {
        if (entry.was_used() && !entry.is_api())
            used.push_back(fmt::format("\"{}\" ({})", entry.title, reason_of(entry)));
    }
    text += fmt::format("It used {}.", used.empty() ? "no item" : join(used, " and "));
    const auto templates = std::ranges::count_if(
        retrieval.pool, [](const PoolEntry& entry) { return entry.chosen && entry.is_api(); });
    return templates == 0 ? text : fmt::format("{} It was also shown {} API templates.", text, templates);
}

std::string describe_pool(const Attempt& attempt) {
    const auto& retrieval = attempt.retrieval;
    auto text = fmt::format("Similarity gave up to {} candidates for each slot", retrieval.lambda);
    if (retrieval.usual_lambda != 0 && retrieval.usual_lambda != retrieval.lambda)
        text += fmt::format(" (widened from the setting of {}, since the task had stalled)",
                            retrieval.usual_lambda);
    if (retrieval.epsilon > 0)
        text += fmt::format(", and each slot had a {:.0f}% chance of a random pick", 100 * retrieval.epsilon);
    return text + ".";
}

std::string describe_reward(const Attempt& attempt) {
    if (!attempt.reward) {
        return attempt.retimes != 0
                   ? fmt::format("This times #{} again, and earns nothing more.", attempt.retimes)
               : attempt.verdict.feasible() ? "Its speed is undecided, so no reward."
                                            : "No verdict, so no reward.";
    }
    const auto& [raw, normalised, mean, deviation, is_by_change, least_rise] = *attempt.reward;
    if (attempt.stage == Stage::Drafting)
        return fmt::format("Reward {:+.0f}: the draft is {}.", raw, name_of(attempt.verdict.outcome()));
    if (is_by_change) return describe_changes(attempt);
    const double speedup = std::exp(std::atanh(raw));
    const auto cause = !attempt.verdict.feasible() ? "infeasible"
                       : raw == 0                  ? "a tie"
                       : std::abs(raw) < 1
                           ? fmt::format("tanh of the log of {:.{}g}x the best kernel's speed", speedup,
                                         speedup < 999 ? 3 : 6)
                           : "tanh of the log speed-up over the best kernel";
    if (mean == 0 && deviation == 1) return fmt::format("Reward {:+.3f} ({}).", raw, cause);
    return fmt::format(
        "Reward {:+.3f} ({}); less the mean {:+.3f}, over the deviation {:.3f}, it is {:+.3f}.", raw, cause,
        mean, deviation, normalised);
}

std::string describe_redo(const Attempt& redo, const Attempt& original) {
    const auto* without = redo.intervention(Intervention::Kind::Without);
    const auto text = fmt::format("This is #{} again without \"{}\": {}, against {}", original.number,
                                  without == nullptr ? "" : without->detail, describe_result(redo.verdict),
                                  describe_result(original.verdict));
    const auto& with = original.verdict.latency;
    const auto& apart = redo.verdict.latency;
    const auto factor = with && apart ? speedup_of(*with, *apart) : std::nullopt;
    const auto ratio = factor ? fmt::format(" ({:.2f}x the time)", *factor) : "";
    return fmt::format("{}{}. It is an experiment, so no item earned credit.", text, ratio);
}

std::string describe_interventions(const Attempt& attempt) {
    std::vector<std::string> parts;
    parts.reserve(attempt.interventions.size());
    for (const auto& [kind, detail] : attempt.interventions)
        parts.push_back(fmt::format("{}: {}", name_of(kind), detail));
    return join(parts, "; ");
}

std::string describe_map(const Mismatch& mismatch) {
    const std::int64_t columns = mismatch.shape.empty() ? 1 : mismatch.shape.back();
    return fmt::format("`{}` {} on {}, as {} rows of {}", mismatch.tensor, format_shape(mismatch.shape),
                       mismatch.trial, element_count(mismatch.shape) / std::max<std::int64_t>(columns, 1),
                       columns);
}

std::string describe_usage(const Usage& usage) {
    std::vector<std::string> parts;
    if (usage.input_tokens) parts.push_back(fmt::format("{} tokens in", *usage.input_tokens));
    if (usage.output_tokens) parts.push_back(fmt::format("{} tokens out", *usage.output_tokens));
    if (usage.cost) parts.push_back(fmt::format("cost {:.4f}", *usage.cost));
    return join(parts, ", ");
}

}  // namespace evokernel
