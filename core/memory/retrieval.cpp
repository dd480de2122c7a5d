#include "core/memory/retrieval.h"

namespace evokernel {
namespace {

constexpr std::size_t kRecordedText = 400;
constexpr double kLeastRelevance = 0.5;

/// A generator may have no use for most of a large memory, and is not asked about all of it.
constexpr std::size_t kMostObjections = 2000;

/// Hands out matches from the most similar down, without sorting those that are never asked for.
class Ranking {
public:
    explicit Ranking(std::vector<Match> matches) : heap_(std::move(matches)) { make_heap(); }

    std::optional<Match> next() {
        if (heap_.empty()) return std::nullopt;
        std::ranges::pop_heap(heap_, kRanksBelow);
        const auto best = heap_.back();
        heap_.pop_back();
        return best;
    }

    void keep_only_steered_or(const std::function<bool(const MemoryItem&)>& is_kept) {
        std::erase_if(heap_, [&](const Match& match) {
            return !match.is_steered && !(is_kept && is_kept(*match.item));
        });
        make_heap();
    }

private:
    static constexpr auto kRanksBelow = [](const Match& a, const Match& b) {
        return Match::ranks_above(b, a);
    };
    void make_heap() { std::ranges::make_heap(heap_, kRanksBelow); }

    std::vector<Match> heap_;
};

PoolEntry entry_for(const Match& match, const Values::Past& values, const Query& query, Strategy strategy) {
    const auto& id = match.item->id;
    if (strategy == Strategy::Paper) return match.entry(values.by_paper(id, query.stage, query.target));
    const auto value = values.in_context(query.target).of(id, query.stage, query.situation, {});
    auto entry = match.entry(value);
    // Whether prose will move a model at all depends on how near it is to the task.
    const double relevance = query.text.empty() ? 1 : kLeastRelevance + std::max(match.similarity, 0.0F);
    entry.uncertainty = value.uncertainty * relevance;
    entry.context = query.situation.in_words();
    return entry;
}

/// `pool` is in order of similarity.
void choose(std::vector<PoolEntry>& pool, std::size_t count, const Memory& memory, const Query& query,
            const Policy& policy, Random& random) {
    if (!policy.fills_slots) count = 0;
    if (policy.strategy == Strategy::EvoKernel) {
        // What is little known is given the benefit of the doubt, so no slot is left to chance.
        std::ranges::stable_sort(pool, std::greater{},
                                 [](const PoolEntry& entry) { return entry.q_before + *entry.uncertainty; });
        return choose_epsilon_greedily(pool, count, 0, Merit::Value, random);
    }
    const bool by_value = policy.strategy == Strategy::Paper;
    if (by_value) std::ranges::stable_sort(pool, std::greater{}, &PoolEntry::q_before);
    if (!by_value && query.was_tried)
        std::ranges::stable_partition(
            pool, [&](const auto& entry) { return !query.was_tried(*memory.find(entry.item)); });
    choose_epsilon_greedily(pool, count, policy.epsilon, by_value ? Merit::Value : Merit::Similarity, random);
}

std::vector<PoolEntry> fill_slots(Ranking ranking, const Memory& memory, const Values::Past& values,
                                  const Query& query, std::size_t count, const Policy& policy,
                                  Random& random) {
    const auto pool_size = count * static_cast<std::size_t>(policy.lambda);
    std::vector<PoolEntry> entries;
    std::vector<PoolEntry> pool;
    std::vector<PoolEntry> left_out;
    std::size_t objections = 0;
    std::size_t by_similarity = 0;
    while (const auto match = ranking.next()) {
        const auto* item = match->item;
        const auto steering = item->steering_for({query.task, query.target});
        const bool is_pinned = steering == Steering::Pinned;
        const bool is_extra = query.is_always_pooled && query.is_always_pooled(*item);
        const bool is_cut = by_similarity == pool_size && !is_pinned && !is_extra;
        // The record keeps the nearest misses, and whatever the user steered, but not the whole of memory.
        const bool is_listed = left_out.size() < 2 * pool_size || steering != Steering::Free || is_extra;
        if (is_cut && !is_listed) {
            ranking.keep_only_steered_or(query.is_always_pooled);
            continue;
        }

        auto entry = entry_for(*match, values, query, policy.strategy);
        if (steering == Steering::Banned) {
            entry.admission = Admission::Banned;
        } else if (is_cut) {
            entry.admission = Admission::NotSimilarEnough;
            entry.detail = std::to_string(pool_size);
        } else if (auto objection =
                       query.objection ? query.objection(*memory.find(item->id)) : std::nullopt) {
            entry.admission = is_pinned ? Admission::PinnedButRefused : Admission::Refused;
            entry.detail = *std::move(objection);
        } else {
            entry.chosen = is_pinned;
            entry.admission = is_pinned ? Admission::Pinned : Admission::PassedOver;
            by_similarity += is_pinned || is_extra ? 0 : 1;
            (is_pinned ? entries : pool).push_back(std::move(entry));
            continue;
        }
        if (is_listed) left_out.push_back(std::move(entry));
        if (++objections == kMostObjections) ranking.keep_only_steered_or(query.is_always_pooled);
    }
    choose(pool, count - std::min(count, entries.size()), memory, query, policy, random);
    entries.insert(entries.end(), pool.begin(), pool.end());
    entries.insert(entries.end(), left_out.begin(), left_out.end());
    return entries;
}

}  // namespace

void choose_epsilon_greedily(std::vector<PoolEntry>& pool, std::size_t count, double epsilon, Merit merit,
                             Random& random) {
    for (auto slot = pool.begin(); slot != pool.end(); ++slot) {
        if (std::cmp_greater_equal(slot - pool.begin(), count)) {
            slot->chosen = false;
            slot->admission = Admission::PassedOver;
            slot->merit = merit;
            continue;
        }
        const bool explores = random.chance(epsilon);
        const auto pick =
            slot + static_cast<std::ptrdiff_t>(
                       explores ? random.below(static_cast<std::size_t>(pool.end() - slot)) : 0);
        std::rotate(slot, pick, pick + 1);
        slot->chosen = true;
        slot->admission = explores ? Admission::Explored : Admission::Chosen;
        slot->merit = merit;
    }
}

Retrieval retrieve(const Memory& memory, const Memory::Moment& moment, const Query& query,
                   const Policy& policy, Random& random) {
    Retrieval retrieval{.query = join(query.tags, " "), .epsilon = policy.epsilon, .lambda = policy.lambda};
    for (const auto& quota : query.quotas) {
        auto matches =
            memory.match(moment, {query.target, quota.kinds, query.admits}, query.tags, query.text);
        retrieval.searched += matches.size();
        const auto entries =
            fill_slots(Ranking(std::move(matches)), memory, {&memory.values(), moment.updates}, query,
                       quota.count, policy, random);
        retrieval.pool.insert(retrieval.pool.end(), entries.begin(), entries.end());
    }
    std::ranges::stable_partition(retrieval.pool, &PoolEntry::chosen);
    if (!query.text.empty()) {
        retrieval.query +=
            fmt::format("\n{}\nEmbedder: {}", abridge(query.text, kRecordedText), memory.embedder());
    }
    return retrieval;
}

}  // namespace evokernel
