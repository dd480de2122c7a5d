#include <cmath>

#include "core/service/explanation.h"

namespace evokernel {
namespace {

bool is_start_point(const PoolEntry& entry) { return entry.item.starts_with("start/"); }

bool competed(const PoolEntry& entry) {
    return entry.reason.starts_with("chosen by") || entry.reason.starts_with("passed over");
}

/// The entries that competed for the same slots. Each kind of item has its own.
std::vector<const PoolEntry*> rivals_of(const Attempt& attempt, const PoolEntry& entry) {
    std::vector<const PoolEntry*> rivals;
    for (const auto& other :
         is_start_point(entry) ? attempt.retrieval.start_points : attempt.retrieval.pool) {
        if (other.kind == entry.kind && competed(other)) rivals.push_back(&other);
    }
    return rivals;
}

double similarity_of(const PoolEntry* entry) { return entry->similarity.value_or(0); }
double value_of(const PoolEntry* entry) { return entry->q_before; }
std::string_view value_name(const Attempt& attempt) { return attempt.stage == Stage::Drafting ? "Q1" : "Q2"; }

/// By how much an entry missed the cut, if it lost on a number.
std::string shortfall_of(const Attempt& attempt, const PoolEntry& entry) {
    auto rivals = rivals_of(attempt, entry);
    const bool by_value = entry.reason == "passed over by value";
    if (by_value || entry.reason == "passed over by similarity") {
        const auto merit = by_value ? "chosen by value" : "chosen by similarity";
        std::erase_if(rivals, [&](const PoolEntry* rival) { return !rival->reason.starts_with(merit); });
        if (rivals.empty()) return "exploration took every slot";
    } else if (!entry.reason.starts_with("not among") || rivals.empty()) {
        return "";
    }
    const auto measure = by_value ? value_of : similarity_of;
    const double gap = measure(std::ranges::min(rivals, {}, measure)) - measure(&entry);
    if (gap < 0.0005) return by_value && entry.similarity ? "a tie, lost on similarity" : "a tie";
    return fmt::format("{:.3f} short in {}", gap, by_value ? value_name(attempt) : "similarity");
}

std::string admission_of(const Attempt& attempt, const PoolEntry& entry, std::string_view cause) {
    const auto rivals = rivals_of(attempt, entry);
    const auto rank = 1 + std::ranges::count_if(rivals, [&](const PoolEntry* rival) {
                          return rival->q_before > entry.q_before;
                      });
    const auto standing =
        fmt::format("its {} of {:+.3f} ({}) ranked {} of {}", value_name(attempt), entry.q_before,
                    entry.visits == 0 ? "never tried"
                                      : fmt::format("{} visit{}", entry.visits, entry.visits == 1 ? "" : "s"),
                    rank, rivals.size());
    if (cause == "pinned") return "got in because it was pinned";
    if (cause == "chosen by hand") return "was chosen by hand";
    if (cause == "chosen by value") return "got in by value: " + standing;
    if (cause == "chosen by exploration")
        return fmt::format("got in by exploration, a {:.0f}% chance for each slot; {}",
                           100 * attempt.retrieval.epsilon, standing);
    if (cause.starts_with("chosen ")) return fmt::format("got in {}", cause.substr(cause.find(' ') + 1));
    return fmt::format("got in by API look-up: {}", cause);
}

std::string use_of(const Attempt& attempt, const PoolEntry& entry, std::string_view use) {
    if (const auto line = line_in_prompt(attempt, entry))
        return fmt::format(" It stands at line {} of the prompt.", *line);
    if (use.empty()) return "";
    return fmt::format(
        use.starts_with("set ") ? fmt::runtime(" Its recipe {}.") : fmt::runtime(" It was {}."), use);
}

std::string update_of(const Attempt& attempt, const PoolEntry& entry) {
    const auto update = std::ranges::find(attempt.updates, entry.item, &ValueUpdate::item);
    if (update == attempt.updates.end()) return "";
    // Another task of the same round may have moved the value since it was retrieved.
    const double before = update->rate < 1
                              ? (entry.q_after - update->rate * update->reward) / (1 - update->rate)
                              : entry.q_before;
    const double shown = std::abs(before - entry.q_before) < 1e-9 ? entry.q_before : before;
    return fmt::format(" {0} became {1:.3f} + {2:.3g} x ({3:.3f} {4} {5:.3f}) = {6:+.3f}.",
                       value_name(attempt), shown, update->rate, update->reward, shown < 0 ? '+' : '-',
                       std::abs(shown), entry.q_after);
}

}  // namespace

bool was_used(const PoolEntry& entry) { return entry.chosen && !entry.reason.ends_with("no credit"); }

std::string describe_reason(const Attempt& attempt, const PoolEntry& entry) {
    const auto shortfall = entry.chosen ? "" : shortfall_of(attempt, entry);
    return shortfall.empty() ? entry.reason : fmt::format("{}: {}", entry.reason, shortfall);
}

std::string describe_entry(const Attempt& attempt, const PoolEntry& entry) {
    const auto name = fmt::format(
        is_start_point(entry) ? fmt::runtime("The start point {},") : fmt::runtime("\"{}\""), entry.title);
    const auto likeness = !entry.similarity ? ""
                          : entry.matched.empty()
                              ? fmt::format(" Its similarity was {:.2f}.", *entry.similarity)
                              : fmt::format(" Its similarity was {:.2f}, matching {}.", *entry.similarity,
                                            join(entry.matched, ", "));
    if (!entry.chosen)
        return fmt::format("{} stayed out ({}).{}", name, describe_reason(attempt, entry), likeness);
    const std::string_view reason = entry.reason;
    const auto cut = std::min(reason.rfind("; "), reason.size());
    return fmt::format("{} {}.{}{}{}", name, admission_of(attempt, entry, reason.substr(0, cut)), likeness,
                       use_of(attempt, entry, reason.substr(std::min(cut + 2, reason.size()))),
                       update_of(attempt, entry));
}

std::optional<int> line_in_prompt(const Attempt& attempt, const PoolEntry& entry) {
    if (!attempt.dialogue || !was_used(entry) || is_start_point(entry)) return std::nullopt;
    const std::string_view prompt = attempt.dialogue->prompt;
    auto place = prompt.find(fmt::format("# {}\n", entry.title));
    if (place == std::string_view::npos) place = prompt.find(entry.title);
    if (place == std::string_view::npos) return std::nullopt;
    return 1 + static_cast<int>(std::ranges::count(prompt.substr(0, place), '\n'));
}

std::optional<std::string> obstacle_to_redo(const Attempt& attempt, const PoolEntry& entry,
                                            std::string_view generator) {
    if (is_start_point(entry)) return "a start point cannot be left out; choose another for the next attempt";
    if (!was_used(entry))
        return fmt::format("#{} did not use this item, so leaving it out changes nothing", attempt.number);
    if (attempt.author != generator)
        return fmt::format("#{} was written by {}, and the generator is now {}", attempt.number,
                           attempt.author, generator);
    if (!attempt.dialogue && attempt.retrieval.seed == 0)
        return fmt::format("#{} was recorded without its seed", attempt.number);
    return std::nullopt;
}

}  // namespace evokernel
