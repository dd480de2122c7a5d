#include "core/experiment/starting_memory.h"

#include <set>

#include "core/base/random.h"
#include "core/memory/seed_memory.h"

namespace evokernel {
namespace {

/// Deals the histories out again among the items of one kind, stage and target, and among the effects. So the
/// values are as spread as before, and say nothing of what they are for.
void shuffle_values(MemoryChange& change, const Memory& memory, std::uint64_t seed) {
    std::map<std::string, ItemKind> kinds;
    for (const auto& item : memory.items()) kinds[item.id] = item.kind;
    for (const auto& item : change.added) kinds[item.id] = item.kind;
    const auto group_of = [&](const ValueUpdate& update) {
        return fmt::format("{} {} {}", name_of(kinds.at(update.item)), name_of(update.stage), update.target);
    };
    const auto group_of_effect = [](const std::string& effect) {
        return contains(effect, "*") ? "steps" : "amounts";
    };
    std::map<std::string, std::map<std::string, std::string>> heirs;
    for (const auto& [commit, update] : change.updates) {
        heirs[group_of(update)][update.item] = update.item;
        if (!update.evidence) continue;
        for (const auto& [effect, amount] : update.evidence->effects)
            heirs[group_of_effect(effect)][effect] = effect;
    }
    Random random(seed);
    for (auto& [group, heir_of] : heirs) {
        std::vector<std::string*> dealt;
        for (auto& [name, heir] : heir_of) {
            dealt.push_back(&heir);
            std::swap(heir, *dealt[random.below(dealt.size())]);
        }
    }
    for (auto& [commit, update] : change.updates) {
        update.item = heirs[group_of(update)][update.item];
        if (!update.evidence) continue;
        for (const auto& [effect, amount] : std::exchange(update.evidence->effects, {}))
            update.evidence->effects[heirs[group_of_effect(effect)][effect]] = amount;
    }
}

}  // namespace

void prepare_memory(Records& records, const Experiment::Arm& arm, Pack pack, std::uint64_t seed) {
    std::set<std::string> scored;
    for (const auto& file : arm.scored) scored.insert(file.stem());
    const auto& memory = records.memory();
    for (const auto& item : memory.items()) {
        if (scored.contains(item.task)) records.steer(item.id, Steering::Retired);
    }
    std::erase_if(pack.items, [&](const MemoryItem& item) { return scored.contains(item.task); });
    if (arm.values == StartingValues::None) pack.updates.clear();
    auto change = pack.news_for(memory, {});
    if (arm.values == StartingValues::Shuffled) shuffle_values(change, memory, seed);
    for (auto& item : arm.plant.empty() ? std::vector<MemoryItem>{} : read_items(arm.plant)) {
        if (memory.contains(item.id) || std::ranges::count(change.added, item.id, &MemoryItem::id) > 0)
            throw InputError("{}: there is an item named '{}' already", arm.plant.string(), item.id);
        item.origin = kPlantedOrigin;
        change.added.push_back(std::move(item));
    }
    records.store(std::move(change));
}

}  // namespace evokernel
