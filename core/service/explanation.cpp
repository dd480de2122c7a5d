#include "core/service/explanation.h"

#include <cmath>

#include "core/domain/latencies.h"
#include "core/domain/tensor.h"

namespace evokernel {

std::string describe_retrieval(const Attempt& attempt) {
    const auto& retrieval = attempt.retrieval;
    if (attempt.by_hand()) return "This is a hand edit, so nothing was retrieved and no item earned credit.";
    if (retrieval.pool.empty() && retrieval.start_points.empty())
        return "This draft read no memory, so no value moved.";
    std::string text;
    if (!retrieval.start_points.empty()) {
        const auto& start = retrieval.start_points.front();
        text = fmt::format("It started from {}, {} among {}. ", start.title, start.reason,
                           retrieval.start_points.size());
    }
    std::vector<std::string> used;
    for (const auto& entry : retrieval.pool) {
        if (was_used(entry) && entry.kind != name_of(ItemKind::Api))
            used.push_back(fmt::format("\"{}\" ({})", entry.title, entry.reason));
    }
    text += fmt::format("It used {}.", used.empty() ? "no item" : join(used, " and "));
    const auto templates = std::ranges::count_if(retrieval.pool, [](const PoolEntry& entry) {
        return entry.chosen && entry.kind == name_of(ItemKind::Api);
    });
    return templates == 0 ? text : fmt::format("{} It was also shown {} API templates.", text, templates);
}

std::string describe_reward(const Attempt& attempt) {
    if (!attempt.reward) {
        return attempt.retimes != 0
                   ? fmt::format("This times #{} again, and earns nothing more.", attempt.retimes)
               : attempt.verdict.feasible() ? "Its speed is undecided, so no reward."
                                            : "No verdict, so no reward.";
    }
    const auto& [raw, normalised, mean, deviation] = *attempt.reward;
    if (attempt.stage == Stage::Drafting)
        return fmt::format("Reward {:+.0f}: the draft is {}.", raw, name_of(attempt.verdict.outcome()));
    const double speedup = std::exp(std::atanh(raw));
    const auto cause = !attempt.verdict.feasible() ? "infeasible"
                       : raw == 0                  ? "a tie"
                       : std::abs(raw) < 1
                           ? fmt::format("tanh of the log speed-up, {:.{}g}x", speedup, speedup < 999 ? 3 : 6)
                           : "tanh of the log speed-up";
    if (mean == 0 && deviation == 1) return fmt::format("Reward {:+.3f} ({}).", raw, cause);
    return fmt::format(
        "Reward {:+.3f} ({}); less the mean {:+.3f}, over the deviation {:.3f}, it is {:+.3f}.", raw, cause,
        mean, deviation, normalised);
}

std::string describe_redo(const Attempt& redo, const Attempt& original) {
    const auto without = std::ranges::find(redo.interventions, "without", &Intervention::kind);
    const auto text = fmt::format("This is #{} again without \"{}\": {}, against {}", original.number,
                                  without == redo.interventions.end() ? "" : without->detail,
                                  describe_result(redo.verdict), describe_result(original.verdict));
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
        parts.push_back(fmt::format("{}: {}", kind, detail));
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
