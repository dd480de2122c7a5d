#include "core/generate/builtin.h"

#include "core/backend/target.h"
#include "core/base/mapped.h"
#include "core/base/random.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/shrinking.h"
#include "core/generate/bans.h"
#include "core/generate/changes.h"
#include "core/generate/confinement.h"
#include "core/generate/edit_text.h"
#include "core/generate/tunables.h"

namespace evokernel {
namespace {

using compiler::Unsupported;

// An unrolled loop with more nests than these would not be built within the time limit.
constexpr std::size_t kMostNests = 7000;
constexpr std::size_t kMostEmulatedNests = 2000;

void refuse_if_too_long(const compiler::Outline& outline, const Problem& problem) {
    const auto most = find_target(problem.target).emulator != nullptr ? kMostEmulatedNests : kMostNests;
    std::size_t nests = 0;  // not parts, of which `join` makes fewer from the same code
    for (const auto& makeup : outline.makeups) nests += makeup.rough_times.size();
    if (nests > most)
        throw Unsupported(
            "its kernel would have {} nests, and at most {} can be built for {}. Each turn of a loop is "
            "compiled apart, so use --set for fewer turns",
            nests, most, problem.target);
}

std::vector<std::string> lines_of(const std::string& steps) {
    return mapped(compiler::read_steps(steps), &compiler::Step::text);
}

bool tunes_constants(const MemoryItem& item) { return item.recipe && item.recipe->tunes_constants; }

/// The nearest change to a constant of the start point that no attempt has tried.
std::optional<Candidate> next_tuning(const Context& context) {
    for (auto& tuning : tunings_of(context.start->candidate.source, context.seed)) {
        const auto is_same = [&](const Attempt* attempt) {
            return attempt->candidate.source == tuning.source;
        };
        if (std::ranges::none_of(context.history, is_same)) return std::move(tuning);
    }
    return std::nullopt;
}

/// Refines a kernel that someone else wrote.
Proposal tune(const Context& context) {
    if (context.is_redo && context.items.empty())
        return {{context.start->candidate.source, "The start point as it is"}};
    const auto item =
        std::ranges::find_if(context.items, [](const MemoryItem* each) { return tunes_constants(*each); });
    const auto tuning = next_tuning(context);
    if (item == context.items.end() || !tuning)
        throw Unsupported(
            "the built-in generator did not write it, and has none of its `// tune:` values left to try");
    Proposal proposal{*tuning, {{(*item)->id, "changed " + tuning->summary}}};
    for (const auto* other : context.items)
        proposal.unused[other->id] = "only the constants of someone else's kernel can be changed";
    return proposal;
}

/// The items to apply before the pins, in order. Unless they were chosen to go together, everything is tried
/// at once on a kernel with no steps. Later, one or two at a time, new pins among them, keep a good change
/// from being hidden by a bad one.
std::vector<const MemoryItem*> items_to_apply(const Context& context) {
    auto items = context.items;
    const auto new_pins =
        std::erase_if(items, [&](const MemoryItem* item) { return context.is_pinned(item); });
    if (context.is_exact || context.start == nullptr) return items;
    Random random(context.seed);
    const bool is_plain = context.start->candidate.schedule->text.empty();
    const bool trace_first = is_plain || random.chance(1.0 / 3);
    std::ranges::stable_sort(
        items, {}, [&](const MemoryItem* item) { return (item->kind == ItemKind::Trace) != trace_first; });
    if (!is_plain && !context.is_redo)
        items.resize(std::min(items.size(), std::max(new_pins, 1 + random.below(2)) - new_pins));
    return items;
}

/// Pins come last, so that they overrule the rest, and apply wherever the rest has made room for them.
std::vector<const MemoryItem*> with_pins(std::vector<const MemoryItem*> items, const Context& context) {
    std::ranges::copy_if(context.pins, std::back_inserter(items), [&](const MemoryItem* pin) {
        return pin->recipe && std::ranges::count(items, pin) == 0;
    });
    return items;
}

}  // namespace

std::vector<Quota> BuiltinGenerator::quotas(Stage stage, std::size_t items) const {
    if (stage == Stage::Drafting) return {{{ItemKind::Practice}, 1}};
    const auto traces = std::max<std::size_t>(items / 3, 1);
    return {{{ItemKind::Practice}, items - traces}, {{ItemKind::Trace}, traces}};
}

bool BuiltinGenerator::considers(Stage stage, const MemoryItem& item) const {
    return stage == Stage::Refining || (item.recipe && item.category == kDraftCategory);
}

std::optional<int> BuiltinGenerator::repeated_attempt(const Context& context, const Schedule& schedule) {
    auto& program = space(context.problem);
    program.outline(schedule);
    for (const auto* attempt : context.history) {
        try {
            const auto& earlier = attempt->candidate.schedule;
            if (earlier && program.are_alike(*earlier, schedule)) return attempt->number;
        } catch (const Unsupported&) {
            continue;  // it was written for other hardware, so this one is new
        }
    }
    return std::nullopt;
}

std::optional<std::pair<Schedule, std::string>> BuiltinGenerator::tuned_body(const Context& context,
                                                                             const Schedule& schedule) try {
    for (std::size_t turn = 0; turn < schedule.bodies.size(); ++turn) {
        const auto place = (context.seed % schedule.bodies.size() + turn) % schedule.bodies.size();
        for (const auto& tuning : tunings_of(NativeFile{schedule.bodies[place].text}, context.seed)) {
            auto tuned = schedule;
            tuned.bodies[place].text = tuning.source.text();
            if (!repeated_attempt(context, tuned) &&
                changes_only_open_parts(space(context.problem), schedule, tuned, context.wishes))
                return std::pair(std::move(tuned), tuning.summary);
        }
    }
    return std::nullopt;
} catch (const Unsupported&) {
    return std::nullopt;  // it was written for other hardware
}

std::optional<std::string> BuiltinGenerator::objection(const Context& context, const MemoryItem& item) try {
    const auto start = context.start == nullptr ? Schedule() : context.start->candidate.schedule;
    if (tunes_constants(item)) {
        if (start ? !tuned_body(context, *start) : !next_tuning(context))
            return "the start point has no `// tune:` value left to try";
        return std::nullopt;
    }
    if (!start) return "the start point has no schedule";
    if (!item.recipe)
        return item.kind == ItemKind::Trace ? "it has no winning schedule to carry over" : "it has no recipe";
    return objection_to_recipe(context, item);
} catch (const Unsupported& cause) {
    return cause.what();
}

/// On top of the items that the context has so far.
std::optional<std::string> BuiltinGenerator::objection_to_recipe(const Context& context,
                                                                 const MemoryItem& item) {
    auto& program = space(context.problem);
    const auto& recipe = item.recipe.value();
    auto items = items_to_apply(context);
    auto others = with_pins(items, context);
    std::erase(others, &item);
    const auto from = revised(context, others).schedule();
    if (const auto need = program.unmet_need(from, recipe)) return fmt::format("it needs `{}`", *need);
    if (recipe.body || recipe.takes_step_out) {
        // A draft has no start point to take a step from, until one is chosen for it.
        const bool awaits_choice =
            recipe.takes_step_out && context.start == nullptr && !context.is_pinned(&item);
        if (awaits_choice) return std::nullopt;
        if (!edited(context, from, item))
            return recipe.body ? "no part is left that its body fits"
                               : "no step is left to try the kernel without";
    } else if (auto reason = program.idleness(from, recipe.steps)) {
        return reason;
    } else if (program.idleness(from, allowed_steps(recipe.steps, context.bans))) {
        return "without its banned steps it would change nothing";
    } else if (context.wishes.confines() && !edited(context, from, item)) {
        return context.wishes.aim.empty() ? "it would change a frozen part, or nothing"
                                          : fmt::format("it does nothing for `{}` alone", context.wishes.aim);
    }
    if (!context.is_pinned(&item)) items.push_back(&item);
    const auto schedule = revised(context, with_pins(items, context)).schedule();
    if (program.are_alike(from, schedule))
        return context.pins.empty() ? "it would undo an item before it" : "a pinned item overrules it";
    if (const auto repeated = repeated_attempt(context, schedule))
        return fmt::format("it would repeat attempt {}", *repeated);
    return std::nullopt;
}

tl::expected<Proposal, std::string> BuiltinGenerator::generate(const Context& context) {
    try {
        return context.start == nullptr || context.start->candidate.schedule ? revise(context)
                                                                             : tune(context);
    } catch (const Unsupported& cause) {
        return tl::unexpected<std::string>(cause.what());
    }
}

Schedule BuiltinGenerator::schedule_for(const Context& context) {
    return revised(context, with_pins(items_to_apply(context), context)).schedule();
}

/// Where no choice was made for an item that takes a step out, the seed makes one, among the start
/// point's steps.
std::string BuiltinGenerator::steps_of(const Context& context, const MemoryItem& item) {
    if (context.steps.contains(item.id)) return context.steps.at(item.id);
    if (!item.recipe->takes_step_out) return item.recipe->steps;
    auto& program = space(context.problem);
    const auto schedule = program.with(allowed_start(context), "");
    const auto removals = removals_from(schedule);
    for (std::size_t turn = 0; turn < removals.size(); ++turn) {
        const auto& steps = removals[(context.seed % removals.size() + turn) % removals.size()];
        const auto next = program.with(schedule, steps);
        if (!program.are_alike(schedule, next) && !repeated_attempt(context, next)) return steps;
    }
    return "";
}

std::optional<BuiltinGenerator::Revision::Edit> BuiltinGenerator::edited(const Context& context,
                                                                         const Schedule& schedule,
                                                                         const MemoryItem& item) {
    auto& program = space(context.problem);
    const auto& recipe = item.recipe.value();
    if (recipe.tunes_constants) {
        auto tuned = tuned_body(context, schedule);
        if (!tuned) return std::nullopt;
        return {{&item, tuned->second, "changed " + tuned->second, std::move(tuned->first)}};
    }
    const auto steps = steps_of(context, item);
    auto next = recipe.body ? program.with(schedule, *recipe.body)
                            : program.with(schedule, allowed_steps(steps, context.bans));
    if (!changes_only_open_parts(program, schedule, next, context.wishes)) {
        std::string own_steps;
        for (const auto& part : open_parts(program, schedule, context.wishes))
            own_steps += compiler::confined(allowed_steps(steps, context.bans), part, schedule.text);
        next = program.with(schedule, own_steps);
        if (!changes_only_open_parts(program, schedule, next, context.wishes)) return std::nullopt;
    }
    if (program.are_alike(schedule, next)) return std::nullopt;
    if (recipe.body) return {{&item, item.title, "gave a part its body", std::move(next)}};
    auto [title, effect] = describe_edit(program, item, schedule, next);
    return {{&item, std::move(title), std::move(effect), std::move(next)}};
}

BuiltinGenerator::Revision BuiltinGenerator::revised(const Context& context, const Items& items) {
    auto& program = space(context.problem);
    Revision revision{program.with(allowed_start(context), "")};
    std::vector<std::string> added;
    for (const auto* item : items) {
        auto edit = edited(context, revision.schedule(), *item);
        if (!edit) continue;
        auto fresh = lines_of(edit->result.text);
        const auto is_undone = [&](const std::string& step) { return std::ranges::count(fresh, step) == 0; };
        if (context.is_pinned(item) ? program.unmet_need(revision.schedule(), *item->recipe).has_value()
                                    : std::ranges::any_of(added, is_undone))
            continue;
        for (const auto& step : lines_of(revision.schedule().text)) std::erase(fresh, step);
        // The others are there to improve on what a draft starts from.
        if (item->category != kDraftCategory) added.insert(added.end(), fresh.begin(), fresh.end());
        revision.edits.push_back(*std::move(edit));
    }
    return revision;
}

BuiltinGenerator::Revision BuiltinGenerator::revised_by_fewest(const Context& context, const Items& items) {
    auto revision = revised(context, items);
    for (const auto* suspect : mapped(revision.edits, &Revision::Edit::item)) {
        auto others = mapped(revision.edits, &Revision::Edit::item);
        std::erase(others, suspect);
        auto without = revised(context, others);
        if (space(context.problem).are_alike(without.schedule(), revision.schedule()))
            revision = std::move(without);
    }
    return revision;
}

/// Each reason holds only for an item that turns out to be unused.
void BuiltinGenerator::note_unused(const Context& context, const Items& applied, Proposal& proposal) {
    const auto offered = with_pins(items_to_apply(context), context);
    const auto changed = mapped(revised(context, applied).edits, &Revision::Edit::item);
    for (const auto* item : context.items) {
        const auto is_in = [&](const Items& items) { return std::ranges::count(items, item) > 0; };
        proposal.unused[item->id] = !is_in(offered)   ? "only one or two items are applied at a time"
                                    : !is_in(applied) ? "with the others it would have repeated an attempt"
                                    : is_in(changed)
                                        ? "the others give the same kernel without it"
                                        : "after the others it would change nothing, or undo one";
    }
}

Proposal BuiltinGenerator::revise(const Context& context) {
    auto& program = space(context.problem);
    // Each item alone gives a new kernel, but together they may not; then the last is dropped.
    auto items = items_to_apply(context);
    auto all = with_pins(items, context);
    while (const auto repeated =
               context.is_redo ? std::nullopt : repeated_attempt(context, revised(context, all).schedule())) {
        if (items.empty() && context.start != nullptr)
            throw Unsupported("no item gives a new kernel from it");
        if (all.empty())
            throw Unsupported(
                "the plain lowering, attempt {}, did not pass, and the built-in generator has no other draft",
                *repeated);
        // A draft that fails with its pins is tried without them.
        all = items.empty() ? Items() : with_pins({items.begin(), items.end() - 1}, context);
        if (!items.empty()) items.pop_back();
    }
    const auto revision = revised_by_fewest(context, all);
    refuse_if_too_long(program.outline(revision.schedule()), context.problem);
    // A carried schedule may have steps that do nothing here, and would surprise a later refinement.
    const auto schedule = program.tidied(revision.schedule(), was_shrunk(context.problem));
    Proposal proposal{program.compiler().candidate_for(schedule)};
    auto titles = mapped(revision.edits, &Revision::Edit::title);
    note_unused(context, all, proposal);
    const auto* before = &revision.base;
    for (const auto& edit : revision.edits) {
        proposal.used[edit.item->id] = edit.effect;
        proposal.changes[edit.item->id] = changes_between(program, *before, edit.result);
        before = &edit.result;
    }
    if (context.start != nullptr) {
        const auto own = program.with(*context.start->candidate.schedule, "");
        const auto given = program.with(context.base.value_or(own), "");
        if (!program.are_alike(given, revision.base))
            titles.insert(titles.begin(), "Without the banned steps");
        if (!program.are_alike(own, revision.base)) proposal.base = revision.base;
        if (proposal.base && !program.are_alike(own, given))
            titles.insert(titles.begin(), "The best of each part");
    }
    proposal.candidate.summary = !titles.empty()            ? join(titles, "; ")
                                 : context.start == nullptr ? "the plain lowering"
                                                            : "The start point as it is";
    return proposal;
}

}  // namespace evokernel
