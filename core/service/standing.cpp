#include "core/service/standing.h"

#include <cmath>

#include "core/memory/context_values.h"

namespace evokernel {

std::vector<const PoolEntry*> rivals_of(const Attempt& attempt, const PoolEntry& entry) {
    using enum Admission;
    std::vector<const PoolEntry*> rivals;
    for (const auto& other :
         entry.is_start_point() ? attempt.retrieval.start_points : attempt.retrieval.pool) {
        const bool competed =
            other.admission == Chosen || other.admission == Explored || other.admission == PassedOver;
        if (other.kind == entry.kind && competed) rivals.push_back(&other);
    }
    return rivals;
}

std::string describe_rank(const Attempt& attempt, const PoolEntry& entry) {
    auto rivals = rivals_of(attempt, entry);
    std::erase_if(rivals, [&](const PoolEntry* rival) { return rival->merit != entry.merit; });
    const auto value = [](const PoolEntry* rival) { return ranked_value(*rival); };
    const auto place =
        1 + std::ranges::count_if(rivals, [&](const auto* rival) { return value(rival) > value(&entry); });
    const auto others = std::ranges::count(rivals, value(&entry), value) - 1;
    return others <= 0 ? fmt::format("ranked {} of {}", place, rivals.size())
                       : fmt::format("tied with {} other{} for place {} of {}", others,
                                     others == 1 ? "" : "s", place, rivals.size());
}

std::size_t weighed_in(const Attempt& attempt) {
    return static_cast<std::size_t>(std::ranges::count_if(
        attempt.retrieval.pool, [](const PoolEntry& entry) { return entry.promise.has_value(); }));
}

double expected_speedup(const PoolEntry& entry, double deviations) {
    return std::exp(untempered(entry.q_before + deviations * entry.uncertainty.value_or(0)));
}

std::string as_factor(double factor) {
    return factor < 0.01 ? "under 0.01x" : fmt::format("{:.{}f}x", factor, factor < 10 ? 2 : 0);
}

}  // namespace evokernel
