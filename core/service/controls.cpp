#include "core/service/controls.h"

#include "core/backend/target.h"
#include "core/service/redo.h"
#include "core/service/roles.h"

namespace evokernel {

void Controls::note(Intervention::Kind kind, std::string detail) const {
    engine.steering().changes.push_back({kind, std::move(detail)});
}

void Controls::changed(const MemoryItem& item, Intervention::Kind kind, const Reach& reach) const {
    note(kind, reach.after(item.title));
    // It may have been learned since this round began.
    engine.runner().batch().refresh_memory();
    engine.announce(item);
}

void Controls::apply(const commands::Steer& steer) const {
    using enum Intervention::Kind;
    engine.records().steer(steer.item, steer.steering, steer.reach);
    changed(*engine.records().memory().find(steer.item),
            steer.steering == Steering::Pinned    ? Pinned
            : steer.steering == Steering::Banned  ? Banned
            : steer.steering == Steering::Retired ? Retired
                                                  : Freed,
            steer.reach);
}

void Controls::apply(const commands::PutItem& put) const {
    if (trim(put.item.title).empty()) throw InputError("a memory item needs a title");
    if (put.item.targets.empty()) throw InputError("\"{}\" needs at least one target", put.item.title);
    auto& records = engine.records();
    if (records.memory().contains(put.item.id)) {
        records.edit(put.item);
        changed(*records.memory().find(put.item.id), Intervention::Kind::Edited);
    } else {
        changed(*records.memory().find(records.add(std::vector{put.item}).front()),
                Intervention::Kind::Added);
    }
}

void Controls::apply(const commands::ChooseStart& choice) const {
    const auto& [problem, commit] = choice;
    const auto& record = engine.records().problem(problem);
    if (!commit.empty() &&
        std::ranges::count(record.feasible(engine.search().options().check), record.find(commit)) == 0)
        throw InputError("{} is no start point: only a feasible kernel that repeats no other is",
                         commit.substr(0, 8));
    if (!commit.empty()) engine.enlist(problem);
    auto& guidance = engine.steering().guidance[problem];
    guidance.start = commit;
    tell(events::Guided{problem, guidance.start, guidance.note});
}

void Controls::apply(const commands::LeaveNote& leave) const {
    auto& guidance = engine.steering().guidance[leave.problem];
    guidance.note = trim(leave.note);
    tell(events::Guided{leave.problem, guidance.start, guidance.note});
}

void Controls::apply(const commands::Configure& change) const {
    find_target(change.settings.target);
    engine.search().reconfigure(engine.search().roles(), change.settings.method);
    const auto before = std::exchange(engine.settings(), change.settings).fields();
    const auto after = change.settings.fields();
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (after[i].value == before[i].value) continue;
        const auto text = fmt::format("{} = {} (was {})", after[i].name, after[i].value, before[i].value);
        note(Intervention::Kind::Setting, replace_all(text, "\"", ""));
    }
    change.settings.save(engine.records().workspace().folder() / "evokernel.toml");
}

void Controls::apply(const commands::ChooseGenerators& choice) const {
    auto& search = engine.search();
    const auto before = search.roles();
    search.reconfigure(roles_from(choice.options), engine.settings().method);
    engine.spending().set_caps(choice.options.max_cost, choice.options.max_tokens);
    const auto drafter = search.roles().drafter->name();
    const auto refiner = search.roles().refiner->name();
    if (drafter != before.drafter->name()) note(Intervention::Kind::Generator, drafter);
    if (refiner != before.refiner->name() && refiner != drafter) note(Intervention::Kind::Refiner, refiner);
}

void Controls::apply(const commands::RedoWithout& redo) const {
    const auto& original = engine.records().attempt(redo.commit);
    const auto& place = engine.runner().batch().place_of(original.problem);
    engine.runner().interpose(place.problem,
                              plan_without(engine.records(), engine.search(), place, original, redo.item));
}

}  // namespace evokernel
