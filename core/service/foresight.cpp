#include "core/service/foresight.h"

#include "core/memory/shipped.h"
#include "core/service/account.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostFound = 50;

tl::expected<Plan, std::string> next_plan(Engine& engine, const std::string& problem, bool is_asked_for) {
    auto& search = engine.search();
    if (!search.has_budget(engine.records().problem(problem)))
        return tl::unexpected<std::string>("its budget is spent");
    Turn turn({problem, engine.records().memory().now()}, {});
    turn.start = engine.steering().guidance[problem].start;
    turn.is_asked_for = is_asked_for;
    return search.plan_in_turn(turn);
}

std::string rank_in_words(Engine& engine, const MemoryItem& item, const std::string& problem) {
    const auto& target = engine.records().outline(problem).problem.target;
    if (!item.serves(target)) return fmt::format("It is not for {}.", target);
    if (item.steering == Steering::Retired) return "It is retired, so no search finds it.";
    const auto plan = next_plan(engine, problem, true);
    if (plan) {
        const auto& pool = plan->attempt.retrieval.pool;
        if (const auto entry = std::ranges::find(pool, item.id, &PoolEntry::item); entry != pool.end())
            return forecast_for(plan->attempt, *entry);
    }
    const auto& memory = engine.records().memory();
    auto matches = memory.match(memory.now(), {target, {item.kind}}, engine.search().tags(problem), "");
    std::ranges::sort(matches, Match::ranks_above);
    const auto own = std::ranges::find(matches, item.id, [](const Match& match) { return match.item->id; });
    return fmt::format(
        "{} By the task's operators it ranks {} of the {} items of its kind.",
        plan ? "It would not be a candidate." : fmt::format("There is no next attempt: {}.", plan.error()),
        own - matches.begin() + 1, matches.size());
}

}  // namespace

void fill_in(requests::NextAttempt& request, Engine& engine) {
    auto plan = next_plan(engine, request.problem, true);
    if (!plan) {
        request.stop_reason = plan.error();
        return;
    }
    if (engine.steering().guidance[request.problem].note.empty()) {
        if (const auto unasked = next_plan(engine, request.problem, false); !unasked)
            request.stop_reason = unasked.error();
    }
    if (plan->question) request.part = plan->question->part;
    auto& attempt = request.attempt.emplace(std::move(plan->attempt));
    attempt.stage = attempt.parent.empty() ? Stage::Drafting : Stage::Refining;
}

void fill_in(requests::MemorySearch& request, const Records& records) {
    using enum ItemKind;
    const auto& memory = records.memory();
    auto matches =
        memory.match(memory.now(), {request.target, {Api, Experience, Trace, Practice}}, {}, request.text);
    std::ranges::sort(matches, Match::ranks_above);
    for (const auto& match : matches) {
        if (match.similarity > 0 && request.found.size() < kMostFound)
            request.found.emplace_back(match.item->id, match.similarity);
    }
    request.embedder = memory.embedder();
}

void fill_in(requests::ItemStanding& request, const Records& records, Engine* engine) {
    const auto* item = records.memory().find(request.item);
    if (item == nullptr) throw InputError("it is no longer in memory");
    auto updates = records.workspace().settings().method.shipped ? shipped_updates(request.target)
                                                                 : std::vector<ValueUpdate>();
    for (auto& logged : records.workspace().value_log(request.item))
        updates.push_back(std::move(logged.update));
    std::map<std::string, std::pair<Evidence, int>> met;
    for (const auto& update : updates) {
        if (update.item != request.item || !update.evidence || update.stage != Stage::Refining ||
            device_of(update.target) != device_of(request.target))
            continue;
        auto& [latest, visits] = met[update.evidence->situation.in_words()];
        latest = *update.evidence;
        ++visits;
    }
    const auto& values = records.memory().values().now().in_context(request.target);
    for (const auto& [context, entry] : met) {
        const auto& [situation, effects, is_win, noise] = entry.first;
        auto value = values.of(
            request.item, Stage::Refining,
            {.kind = situation.kind, .size = situation.size, .hardware = situation.hardware}, effects);
        value.visits = entry.second;
        request.values.push_back({context, value});
    }
    if (engine != nullptr && !request.problem.empty())
        request.rank = rank_in_words(*engine, *item, request.problem);
}

}  // namespace evokernel
