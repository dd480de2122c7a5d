#include "core/generate/bans.h"

#include <set>

#include "core/compiler/schedule/step.h"
#include "core/generate/recipe_text.h"

namespace evokernel {
namespace {

using StepTexts = std::set<std::string>;

StepTexts texts_in(const std::string& steps) try {
    StepTexts texts;
    for (const auto& step : compiler::read_steps(steps)) texts.insert(step.text());
    return texts;
} catch (const compiler::Unsupported&) {
    return {};  // a pack's recipe that cannot be read is in no schedule either
}

StepTexts own_steps(const MemoryItem& item, const std::vector<const MemoryItem*>& banned,
                    const Memory& memory) {
    const auto all = texts_in(item.recipe->steps);
    auto own = all;
    for (const auto& other : memory.items()) {
        const auto is_served = [&](const std::string& target) { return other.serves(target); };
        if (other.kind != ItemKind::Practice || !other.recipe || other.steering == Steering::Retired ||
            std::ranges::count(banned, &other) > 0 || std::ranges::none_of(item.targets, is_served))
            continue;
        const auto smaller = texts_in(other.recipe->steps);
        if (smaller.size() < all.size() && std::ranges::includes(all, smaller))
            std::erase_if(own, [&](const std::string& step) { return smaller.contains(step); });
    }
    return own;
}

bool covers(const compiler::Step& banned, const compiler::Step& step) {
    return banned.word == step.word && (banned.targets.front() == "*" || banned.targets == step.targets) &&
           (banned.arguments.empty() || banned.arguments == step.arguments);
}

/// A trace holds a whole schedule, of which most is no more its own than any other item's.
StepTexts steps_brought_by(const MemoryItem& trace, const Context& context) {
    StepTexts brought;
    const auto offered = texts_in(trace.recipe->steps);
    for (const auto* attempt = context.start; attempt != nullptr && attempt->candidate.schedule;) {
        const auto& pool = attempt->retrieval.pool;
        const auto entry = std::ranges::find(pool, trace.id, &PoolEntry::item);
        if (entry != pool.end() && entry->admission == Admission::Banned) break;  // they went then
        const auto found = std::ranges::find(context.history, attempt->parent, &Attempt::commit);
        const auto* parent = found == context.history.end() ? nullptr : *found;
        if (entry != pool.end() && entry->was_used() && parent != nullptr && parent->candidate.schedule) {
            const auto before = texts_in(parent->candidate.schedule->text);
            std::ranges::set_difference(offered, before, std::inserter(brought, brought.end()));
        }
        attempt = parent;
    }
    return brought;
}

}  // namespace

std::vector<Ban> bans_of(const std::vector<const MemoryItem*>& banned, const Memory& memory) {
    std::vector<Ban> bans;
    for (const auto* item : banned) {
        if (!item->recipe) continue;
        const auto own = item->kind == ItemKind::Trace ? StepTexts() : own_steps(*item, banned, memory);
        bans.push_back({item, join(std::vector(own.begin(), own.end()), "\n")});
    }
    return bans;
}

std::vector<Ban> bans_for(const Reach& problem, const Memory& memory) {
    auto bans = bans_of(memory.steered(Steering::Banned, problem), memory);
    for (const auto* item : memory.steered(Steering::Retired, problem)) {
        if (item->recipe && item->recipe->body) bans.push_back({item});
    }
    return bans;
}

Schedule allowed(Schedule schedule, const std::vector<Ban>& bans, const std::string& target) {
    for (const auto& ban : bans)
        std::erase_if(schedule.bodies,
                      [&](const Body& body) { return recipe_id(target, body) == ban.item->id; });
    schedule.text = allowed_steps(schedule.text, bans);
    return schedule;
}

std::string allowed_steps(const std::string& steps, const std::vector<Ban>& bans) {
    std::vector<compiler::Step> forbidden;
    for (const auto& ban : bans)
        std::ranges::move(compiler::read_steps(ban.steps), std::back_inserter(forbidden));
    if (forbidden.empty()) return steps;
    // A line at a time, since a `without` bears on steps that are not here.
    std::string allowed;
    for (const auto line : split(steps, '\n')) {
        for (const auto piece : split(line.substr(0, line.find('#')), ';')) {
            const auto read = compiler::read_steps(piece);
            const auto is_covered = [&](const compiler::Step& each) { return covers(each, read.front()); };
            if (read.empty() || std::ranges::none_of(forbidden, is_covered))
                allowed += fmt::format("{}\n", piece);
        }
    }
    return allowed;
}

Schedule allowed_start(const Context& context) {
    if (context.start == nullptr) return {};
    auto schedule = context.base.value_or(context.start->candidate.schedule.value());
    for (const auto& ban : context.bans) {
        if (ban.item->kind != ItemKind::Trace) continue;
        const auto brought = steps_brought_by(*ban.item, context);
        auto steps = compiler::read_steps(schedule.text);
        std::erase_if(steps, [&](const compiler::Step& step) { return brought.contains(step.text()); });
        schedule.text = compiler::text_of(steps);
    }
    return allowed(std::move(schedule), context.bans, context.problem.target);
}

}  // namespace evokernel
