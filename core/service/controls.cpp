#include "core/service/controls.h"

#include "core/backend/target.h"
#include "core/service/redo.h"
#include "core/service/roles.h"
#include "core/service/saved_wishes.h"
#include "core/workspace/line_changes.h"

namespace evokernel {
namespace {

/// Names an edit by its first change, so that a list of edits tells them apart.
std::string describe_edit(const Attempt* parent, const commands::VerifyEdit& edit) {
    if (const auto name = trim(edit.name); !name.empty()) return printable(name);
    if (parent == nullptr) return "Written by hand";
    if (edit.steps) return "Its schedule, edited by hand";
    const auto& source = edit.source;
    const auto changes = line_changes(parent->candidate.source.text(), source.text());
    if (changes.empty()) return fmt::format("#{} verified again", parent->number);
    const auto& first = changes.front();
    const auto line = first.new_count > 0 ? split(source.text(), '\n').at(first.new_start)
                                          : split(parent->candidate.source.text(), '\n').at(first.old_start);
    const auto words = abridge(trim(line), 80);
    if (words.empty()) return "Edited by hand";
    return fmt::format("{} {}{}", first.new_count > 0 ? "Wrote" : "Cut", split(words, '\n').front(),
                       changes.size() == 1 ? "" : fmt::format(" (of {} changes)", changes.size()));
}

}  // namespace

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

void Controls::apply(const commands::SetWishes& set) const {
    const auto& [problem, wishes] = set;
    engine.records().outline(problem);  // refuses one that is not here
    save_wishes(engine.records().workspace().folder(), problem, wishes, tell);
    engine.search().set_wishes(problem, wishes);
    if (!wishes.is_resting()) engine.enlist(problem);
    tell(events::Wished{problem, wishes});
}

void Controls::apply(const commands::ReviseTask& revise) const {
    const auto& former = engine.records().problem(revise.problem);
    const auto best = former.best() == nullptr ? std::nullopt : std::optional(*former.best());
    const auto& problem = engine.revise(revise.problem, revise.name, revise.text, revise.options).problem;
    if (problem.id == revise.problem)
        return tell(events::Note{"Nothing was changed that makes it another task.", true});
    auto wishes = engine.search_options().wishes_for(revise.problem);
    auto own = engine.search_options().wishes_for(problem.id);
    own.is_archived = false;
    apply(commands::SetWishes{
        problem.id, own == TaskWishes() ? TaskWishes{.budget = wishes.budget, .notes = wishes.notes} : own});
    wishes.is_archived = true;
    if (revise.archives_former) apply(commands::SetWishes{revise.problem, wishes});
    if (!best || !revise.carries_best) return;
    if (!best->candidate.schedule &&
        find_target(best->target).extension != find_target(problem.target).extension)
        throw InputError("the best kernel has no schedule, so it cannot be carried over to {}",
                         problem.target);
    engine.carry_over(*best, problem, fmt::format("Carried over from {}", best->short_commit()));
}

void Controls::apply(const commands::VerifyEdit& edit) const {
    const auto summary = describe_edit(engine.records().problem(edit.problem).find(edit.parent), edit);
    // The generator has a new start point.
    if (engine.verify_edit(edit.problem, {edit.source, edit.steps, "the schedule"}, edit.parent, summary)
            .verdict.feasible())
        engine.enlist(edit.problem);
}

void Controls::apply(const commands::TryEdit& attempt) const {
    const auto& edit = attempt.edit;
    auto tried =
        engine.try_out(edit.problem, {edit.source, edit.steps, "the schedule"}, edit.parent, kHandEdit)
            .attempt;
    tried.candidate.summary = describe_edit(engine.records().problem(edit.problem).find(edit.parent), edit);
    tell(events::EditTried{std::move(tried)});
}

void Controls::apply(const commands::HandToModel& hand, const EngineOptions& options) const {
    auto& search = engine.search();
    auto writer = search.roles().writer(search.roles().refiner->model() != nullptr);
    if (writer->model() == nullptr)
        writer = roles_from({.workspace = options.workspace, .generator = "exchange"}).drafter;
    const auto problem = engine.records().attempt(hand.commit).problem;
    if (search.options().wishes_for(problem).is_frozen(hand.part))
        throw InputError("`{}` is frozen; thaw it first", hand.part);
    engine.runner().batch().refresh_memory();
    auto plan = search.plan_part(engine.runner().batch().place_of(problem), writer, hand.commit, hand.part);
    if (!plan) throw InputError("{}", plan.error());
    if (plan->attempt.parent != hand.commit) throw InputError("a model cannot start from that attempt");
    engine.runner().interpose(problem, *std::move(plan));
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
