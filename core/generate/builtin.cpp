#include "core/generate/builtin.h"

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/random.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/bans.h"
#include "core/generate/tunables.h"

namespace evokernel {
namespace {

using compiler::Unsupported;

constexpr std::string_view kDraftCategory = "draft";

std::vector<std::string> lines_of(const std::string& steps) {
    return mapped(compiler::read_steps(steps), &compiler::Step::text);
}

bool has_word(const std::string& steps, std::string_view word) {
    return std::ranges::count(compiler::read_steps(steps), word, &compiler::Step::word) > 0;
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
    return {*tuning, {{(*item)->id, "changed " + tuning->summary}}};
}

/// The items to apply before the pins, in order. From a draft everything is tried at once. Later, one or two
/// at a time, new pins among them, keep a good change from being hidden by a bad one.
std::vector<const MemoryItem*> items_to_apply(const Context& context) {
    Random random(context.seed);
    const bool from_draft = context.start->candidate.schedule->text.empty();
    const bool trace_first = from_draft || random.chance(1.0 / 3);
    auto items = context.items;
    const auto new_pins =
        std::erase_if(items, [&](const MemoryItem* item) { return context.is_pinned(item); });
    std::ranges::stable_sort(
        items, {}, [&](const MemoryItem* item) { return (item->kind == ItemKind::Trace) != trace_first; });
    if (!from_draft && !context.is_redo)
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

std::string title_of_change(const MemoryItem& item) {
    return item.kind == ItemKind::Trace ? "Schedule of " + item.title.substr(0, item.title.find(':'))
                                        : item.title;
}

std::string key_of(const Schedule& schedule) {
    auto key = schedule.text;
    for (const auto& body : schedule.bodies) key += content_hash({body.part, body.key});
    return key;
}

}  // namespace

const compiler::Outline& BuiltinGenerator::Lowered::outline(const Schedule& schedule) {
    const auto key = key_of(schedule);
    if (!outlines.contains(key)) outlines.emplace(key, compiler.outline_of(schedule));
    return outlines.at(key);
}

bool BuiltinGenerator::Lowered::are_alike(const Schedule& a, const Schedule& b) {
    return a.bodies == b.bodies && outline(a).steps == outline(b).steps;
}

Schedule BuiltinGenerator::Lowered::with(Schedule schedule, const std::string& steps) {
    schedule.text = compiler::with_steps(schedule.text, steps);
    const auto key = key_of(schedule);
    if (!adapted_steps.contains(key)) adapted_steps.emplace(key, compiler.adapted(schedule).text);
    schedule.text = adapted_steps.at(key);
    return schedule;
}

std::optional<std::string> BuiltinGenerator::Lowered::unmet_need(const Schedule& schedule,
                                                                 const Recipe& recipe) {
    // A large draft has some steps without asking for them. One of the recipe's own must really apply.
    const auto is_met = [&](const std::string& need) {
        return std::ranges::count(compiler.traits(), need) > 0 || has_word(schedule.text, need) ||
               has_word(outline(schedule).steps, need) ||
               (has_word(recipe.steps, need) && has_word(outline(with(schedule, recipe.steps)).steps, need));
    };
    const auto need = std::ranges::find_if_not(recipe.needs, is_met);
    return need == recipe.needs.end() ? std::nullopt : std::optional(*need);
}

std::optional<std::string> BuiltinGenerator::Lowered::idleness(const Schedule& schedule,
                                                               const std::string& steps) {
    if (compiler::with_steps(schedule.text, steps) == schedule.text) return "the start point already has it";
    const auto next = with(schedule, steps);
    if (!are_alike(schedule, next)) return std::nullopt;
    const auto added = lines_of(steps);
    for (const auto& [step, reason] : outline(next).idle) {
        if (!added.empty() && step == added.back())
            return "it would change nothing in this kernel: " + reason;
    }
    return "it would change nothing in this kernel";
}

BuiltinGenerator::Lowered& BuiltinGenerator::lowered(const Problem& problem) {
    if (!problems_.contains(problem.id)) problems_.emplace(problem.id, Lowered{compiler_for(problem)});
    return problems_.at(problem.id);
}

std::vector<Quota> BuiltinGenerator::quotas(Stage stage, std::size_t items) const {
    if (stage == Stage::Drafting) return {{{ItemKind::Practice}, 1}};
    const auto traces = std::max<std::size_t>(items / 3, 1);
    return {{{ItemKind::Practice}, items - traces}, {{ItemKind::Trace}, traces}};
}

bool BuiltinGenerator::considers(Stage stage, const MemoryItem& item) const {
    return stage == Stage::Refining || (item.recipe && item.category == kDraftCategory);
}

Schedule BuiltinGenerator::drafted_with(const Context& context, const MemoryItem& item) {
    return lowered(context.problem).with({}, allowed_steps(item.recipe.value().steps, context.bans));
}

std::optional<std::string> BuiltinGenerator::objection_to_draft(const Context& context,
                                                                const MemoryItem& item) try {
    auto& program = lowered(context.problem);
    if (const auto need = program.unmet_need({}, item.recipe.value()))
        return fmt::format("it needs `{}`", *need);
    const auto schedule = drafted_with(context, item);
    if (program.are_alike({}, schedule)) return "it would change nothing in this kernel";
    if (const auto repeated = repeated_attempt(context, schedule))
        return fmt::format("it would repeat attempt {}", *repeated);
    return std::nullopt;
} catch (const Unsupported& cause) {
    return cause.what();
}

std::optional<int> BuiltinGenerator::repeated_attempt(const Context& context, const Schedule& schedule) {
    auto& program = lowered(context.problem);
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
            if (!repeated_attempt(context, tuned)) return std::pair(std::move(tuned), tuning.summary);
        }
    }
    return std::nullopt;
} catch (const Unsupported&) {
    return std::nullopt;  // it was written for other hardware
}

std::optional<std::string> BuiltinGenerator::objection(const Context& context, const MemoryItem& item) {
    if (context.stage() == Stage::Drafting) return objection_to_draft(context, item);
    const auto& start = context.start->candidate.schedule;
    if (tunes_constants(item)) {
        if (start ? !tuned_body(context, *start) : !next_tuning(context))
            return "the start point has no `// tune:` value left to try";
        return std::nullopt;
    }
    if (!start) return "the start point has no schedule";
    if (!item.recipe)
        return item.kind == ItemKind::Trace ? "it has no winning schedule to carry over" : "it has no recipe";
    try {
        auto& program = lowered(context.problem);
        auto other_pins = with_pins({}, context);
        std::erase(other_pins, &item);
        const auto from = revised(context, other_pins).schedule;
        if (const auto need = program.unmet_need(from, *item.recipe))
            return fmt::format("it needs `{}`", *need);
        if (auto reason = program.idleness(from, item.recipe->steps)) return reason;
        if (program.idleness(from, allowed_steps(item.recipe->steps, context.bans)))
            return "without its banned steps it would change nothing";
        const auto schedule =
            revised(context, with_pins(context.is_pinned(&item) ? Items() : Items{&item}, context)).schedule;
        if (program.are_alike(from, schedule)) return "a pinned item overrules it";
        if (const auto repeated = repeated_attempt(context, schedule))
            return fmt::format("it would repeat attempt {}", *repeated);
        return std::nullopt;
    } catch (const Unsupported& cause) {
        return cause.what();
    }
}

tl::expected<Proposal, std::string> BuiltinGenerator::generate(const Context& context) {
    try {
        return context.stage() == Stage::Drafting ? draft(context) : refine(context);
    } catch (const Unsupported& cause) {
        return tl::unexpected<std::string>(cause.what());
    }
}

Proposal BuiltinGenerator::draft(const Context& context) {
    if (!context.items.empty()) {
        const auto& item = *context.items.front();
        auto drafted = candidate(context.problem, drafted_with(context, item), item.title);
        const auto effect = fmt::format("added `{}`", join(lines_of(drafted.schedule.value().text), "; "));
        return {std::move(drafted), {{item.id, effect}}};
    }
    if (const auto repeated = repeated_attempt(context, {})) {
        throw Unsupported(
            "the plain lowering, attempt {}, did not pass, and the built-in generator has no "
            "other draft",
            *repeated);
    }
    return {candidate(context.problem, {}, "the plain lowering")};
}

BuiltinGenerator::Revision BuiltinGenerator::revised(const Context& context, const Items& items) {
    auto& program = lowered(context.problem);
    Revision revision{program.with(allowed_start(context), "")};
    auto& schedule = revision.schedule;
    std::vector<std::string> added;
    for (const auto* item : items) {
        if (tunes_constants(*item)) {
            if (auto tuned = tuned_body(context, schedule)) {
                schedule = std::move(tuned->first);
                revision.changes.push_back({item, tuned->second, "changed " + tuned->second});
            }
            continue;
        }
        const auto& recipe = item->recipe.value();
        const auto next = program.with(schedule, allowed_steps(recipe.steps, context.bans));
        auto fresh = lines_of(next.text);
        const auto is_undone = [&](const std::string& step) { return std::ranges::count(fresh, step) == 0; };
        const bool fits = context.is_pinned(item) ? !program.unmet_need(schedule, recipe)
                                                  : std::ranges::none_of(added, is_undone);
        if (!fits || program.are_alike(schedule, next)) continue;
        const auto before = lines_of(std::exchange(schedule, next).text);
        std::erase_if(fresh, [&](const std::string& step) { return std::ranges::count(before, step) > 0; });
        added.insert(added.end(), fresh.begin(), fresh.end());
        for (const auto& [idle, reason] : program.outline(schedule).idle) std::erase(fresh, idle);
        revision.changes.push_back(
            {item, title_of_change(*item),
             fresh.empty() ? "took steps out" : fmt::format("added `{}`", join(fresh, "; "))});
    }
    return revision;
}

BuiltinGenerator::Revision BuiltinGenerator::revised_by_fewest(const Context& context, const Items& items) {
    auto revision = revised(context, items);
    for (const auto* suspect : mapped(revision.changes, &Revision::Change::item)) {
        auto others = mapped(revision.changes, &Revision::Change::item);
        std::erase(others, suspect);
        auto without = revised(context, others);
        if (lowered(context.problem).are_alike(without.schedule, revision.schedule))
            revision = std::move(without);
    }
    return revision;
}

Proposal BuiltinGenerator::refine(const Context& context) {
    const auto& start = context.start->candidate;
    if (!start.schedule) return tune(context);
    // Each item alone gives a new kernel, but together they may not; then the last is dropped.
    auto items = items_to_apply(context);
    while (!context.is_redo &&
           repeated_attempt(context, revised(context, with_pins(items, context)).schedule)) {
        if (items.empty()) throw Unsupported("no item gives a new kernel from it");
        items.pop_back();
    }
    const auto [schedule, changes] = revised_by_fewest(context, with_pins(items, context));
    auto titles = mapped(changes, &Revision::Change::title);
    auto& program = lowered(context.problem);
    if (!program.are_alike(program.with(*start.schedule, ""), revised(context, {}).schedule))
        titles.insert(titles.begin(), "Without the banned steps");
    Proposal proposal{candidate(context.problem, schedule,
                                titles.empty() ? "The start point as it is" : join(titles, "; "))};
    for (const auto& change : changes) proposal.used[change.item->id] = change.effect;
    return proposal;
}

Candidate BuiltinGenerator::candidate(const Problem& problem, Schedule schedule, std::string summary) {
    auto& program = lowered(problem);
    // A carried schedule may have steps that do nothing here, and would surprise a later refinement.
    for (const auto& [idle, reason] : std::vector(program.outline(schedule).idle)) {
        auto steps = compiler::read_steps(schedule.text);
        std::erase_if(steps, [&, &text = idle](const compiler::Step& step) { return step.text() == text; });
        const auto shorter = program.compiler.adapted({compiler::text_of(steps), schedule.bodies});
        if (program.are_alike(shorter, schedule)) schedule = shorter;
    }
    auto written = program.compiler.candidate_for(schedule);
    written.summary = std::move(summary);
    return written;
}

}  // namespace evokernel
