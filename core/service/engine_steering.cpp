#include "core/backend/target.h"
#include "core/service/engine.h"

namespace evokernel {

void Engine::announce(const MemoryItem& item) const {
    events::MemoryChanged changed;
    for (const auto& target : item.targets) changed.rows.push_back(records_.memory_row(item, target));
    sink_(changed);
}

void Engine::announce_guidance(const std::string& problem) {
    const auto& guidance = rounds_.helm().guidance(problem);
    sink_(events::Guided{problem, guidance.start, guidance.note});
}

void Engine::steer(const std::string& item, Steering steering) {
    records_.steer(item, steering);
    const auto& steered = *records_.memory().find(item);
    rounds_.helm().change(
        {steering == Steering::Free ? "freed" : std::string(name_of(steering)), steered.title});
    // It may have been learned since this round began.
    rounds_.refresh_memory();
    announce(steered);
}

void Engine::choose_start(const std::string& problem, const std::string& commit) {
    const auto& record = records_.problem(problem);
    if (!commit.empty() &&
        std::ranges::count(record.feasible(search_options().check), record.find(commit)) == 0)
        throw InputError("{} is no start point: only a feasible kernel that repeats no other is",
                         commit.substr(0, 8));
    rounds_.helm().guidance(problem).start = commit;
    if (!commit.empty()) enlist(problem);
    announce_guidance(problem);
}

void Engine::leave_note(const std::string& problem, const std::string& note) {
    rounds_.helm().guidance(problem).note = trim(note);
    announce_guidance(problem);
}

void Engine::put_item(MemoryItem item) {
    if (trim(item.title).empty()) throw InputError("a memory item needs a title");
    if (item.targets.empty()) throw InputError("\"{}\" needs at least one target", item.title);
    const auto id = item.id;
    const bool is_new = records_.memory().find(id) == nullptr;
    const Intervention change{is_new ? "added" : "edited", item.title};
    if (is_new)
        records_.add(std::vector{std::move(item)});
    else
        records_.edit(std::move(item));
    announced_items_ = records_.memory().items().size();
    rounds_.helm().change(change);
    rounds_.refresh_memory();
    announce(is_new ? records_.memory().items().back() : *records_.memory().find(id));
}

void Engine::configure(const Settings& settings) {
    find_target(settings.target);
    rounds_.reconfigure(search_.crew(), settings.method);
    const auto before = std::exchange(settings_, settings).fields();
    const auto after = settings.fields();
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (after[i].value == before[i].value) continue;
        rounds_.helm().change({"setting", replace_all(fmt::format("{} = {} (was {})", after[i].name,
                                                                  after[i].value, before[i].value),
                                                      "\"", "")});
    }
    settings.save(records_.workspace().folder() / "evokernel.toml");
}

void Engine::choose_crew(const EngineOptions& options) {
    const auto before = configuration();
    rounds_.reconfigure(Crew::from(options), settings_.method);
    spending_.set_caps(options.max_cost, options.max_tokens);
    options_ = options;
    const auto after = configuration();
    if (after.drafter != before.drafter) rounds_.helm().change({"generator", after.drafter});
    if (after.refiner != before.refiner && after.refiner != after.drafter)
        rounds_.helm().change({"refiner", after.refiner});
}

events::Configured Engine::configuration() const {
    const auto& crew = search_.crew();
    return {settings_,
            crew.drafter->name(),
            crew.refiner->name(),
            options_,
            crew.drafter->model() != nullptr,
            crew.refiner->model() != nullptr};
}

void Engine::redo_without(const std::string& commit, const std::string& item) {
    const auto& original = records_.attempt(commit);
    rounds_.interpose(original.problem,
                      search_.planner().plan_without(records_.problem(original.problem), original, item));
}

}  // namespace evokernel
