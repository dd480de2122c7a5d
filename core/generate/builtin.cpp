#include "core/generate/builtin.h"

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/generate/tunables.h"

namespace evokernel {
namespace {

using compiler::Unsupported;

Schedule with(Schedule schedule, const Schedule& sets) {
    for (const auto& [knob, value] : sets) schedule[knob] = value;
    std::erase_if(schedule, [](const auto& setting) { return setting.second == 0; });
    return schedule;
}

std::string describe(const Schedule& schedule) {
    std::vector<std::string> settings;
    for (const auto& [knob, value] : schedule) settings.push_back(fmt::format("{}={}", knob, value));
    return settings.empty() ? "the plain lowering" : join(settings, " ");
}

Schedule changes(const Schedule& before, const Schedule& sets) {
    auto changed = sets;
    std::erase_if(changed, [&](const auto& setting) {
        const auto old = before.find(setting.first);
        return setting.second == (old == before.end() ? 0 : old->second);
    });
    return changed;
}

bool tunes_constants(const MemoryItem& item) {
    return item.recipe && item.recipe->sets.contains("tune_constants");
}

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
    const auto item =
        std::ranges::find_if(context.items, [](const MemoryItem* each) { return tunes_constants(*each); });
    const auto tuning = next_tuning(context);
    if (item == context.items.end() || !tuning)
        throw Unsupported(
            "the built-in generator did not write it, and has none of its `// tune:` values left to try");
    return {*tuning, {{(*item)->id, "changed " + tuning->summary}}};
}

/// The items to apply, in order. From a draft everything is tried at once. Later, one or two at a time keep
/// a good change from being hidden by a bad one. Pinned items always go in.
std::vector<const MemoryItem*> items_to_apply(const Context& context) {
    Random random(context.seed);
    const bool from_draft = context.start->candidate.schedule->empty();
    const bool trace_first = from_draft || random.chance(1.0 / 3);
    auto items = context.items;
    std::ranges::stable_sort(items, {}, [&](const MemoryItem* item) {
        return std::pair(item->steering != Steering::Pinned, (item->kind == ItemKind::Trace) != trace_first);
    });
    const auto pinned =
        static_cast<std::size_t>(std::ranges::count(items, Steering::Pinned, &MemoryItem::steering));
    if (!from_draft) items.resize(std::min(items.size(), std::max(pinned, 1 + random.below(2))));
    return items;
}

}  // namespace

const std::string& BuiltinGenerator::Lowered::fingerprint(const Schedule& schedule) {
    if (!fingerprints.contains(schedule))
        fingerprints.emplace(schedule, content_hash({compiler.source_for(schedule).text()}));
    return fingerprints.at(schedule);
}

BuiltinGenerator::Lowered& BuiltinGenerator::lowered(const Problem& problem) {
    if (!problems_.contains(problem.id)) problems_.emplace(problem.id, Lowered{compiler_for(problem)});
    return problems_.at(problem.id);
}

std::vector<Quota> BuiltinGenerator::quotas(Stage stage, std::size_t items) const {
    if (stage == Stage::Drafting) return {};
    const auto traces = std::max<std::size_t>(items / 3, 1);
    return {{{ItemKind::Practice}, items - traces}, {{ItemKind::Trace}, traces}};
}

std::optional<int> BuiltinGenerator::repeated_attempt(const Context& context, const Schedule& schedule) {
    const auto& fingerprint = lowered(context.problem).fingerprint(schedule);
    for (const auto* attempt : context.history) {
        if (content_hash({without_banner(attempt->candidate.source)}) == fingerprint) return attempt->number;
    }
    return std::nullopt;
}

std::optional<std::string> BuiltinGenerator::objection(const Context& context, const MemoryItem& item) {
    const auto& start = context.start->candidate.schedule;
    if (tunes_constants(item)) {
        if (start || !next_tuning(context)) return "the start point has no `// tune:` value left to try";
        return std::nullopt;
    }
    if (!start) return "the start point has no schedule";
    if (!item.recipe)
        return item.kind == ItemKind::Trace ? "it has no winning schedule to carry over" : "it has no recipe";
    try {
        auto& program = lowered(context.problem);
        // A schedule leaves out the knobs that would change nothing, as when a large draft has tiles already.
        const auto is_on = [&](const std::string& knob) {
            return start->contains(knob) ||
                   (compiler::Knobs::ranges().contains(knob) &&
                    program.fingerprint(with(*start, {{knob, 1}})) == program.fingerprint(*start));
        };
        for (const auto& need : item.recipe->needs) {
            if (std::ranges::count(program.compiler.traits(), need) == 0 && !is_on(need))
                return fmt::format("it needs `{}`", need);
        }
        if (changes(*start, item.recipe->sets).empty()) return "the start point already has it";
        const auto repeated = repeated_attempt(context, with(*start, item.recipe->sets));
        if (repeated == context.start->number) return "it would change nothing in this kernel";
        if (repeated) return fmt::format("it would repeat attempt {}", *repeated);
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
    if (const auto repeated = repeated_attempt(context, {})) {
        throw Unsupported(
            "the plain lowering, attempt {}, did not pass, and the built-in generator has no "
            "other draft",
            *repeated);
    }
    return {candidate(context.problem, {}, describe({}))};
}

Proposal BuiltinGenerator::refine(const Context& context) {
    if (!context.start->candidate.schedule) return tune(context);
    auto& program = lowered(context.problem);
    // Each item alone gives a new kernel, but together they may not; then the last is dropped.
    for (auto items = items_to_apply(context); !items.empty(); items.pop_back()) {
        auto schedule = *context.start->candidate.schedule;
        Schedule changed;
        Proposal proposal;
        std::vector<std::string> titles;
        for (const auto* item : items) {
            const auto sets = changes(schedule, item->recipe->sets);
            const bool conflicts = std::ranges::any_of(
                sets, [&](const auto& setting) { return changed.contains(setting.first); });
            if (conflicts || program.fingerprint(with(schedule, sets)) == program.fingerprint(schedule))
                continue;
            schedule = with(schedule, sets);
            changed.insert(sets.begin(), sets.end());
            proposal.used[item->id] = "set " + describe(sets);
            titles.push_back(item->kind == ItemKind::Trace
                                 ? "Schedule of " + item->title.substr(0, item->title.find(':'))
                                 : item->title);
        }
        if (repeated_attempt(context, schedule)) continue;
        proposal.candidate = candidate(context.problem, schedule, join(titles, "; "));
        return proposal;
    }
    throw Unsupported("no item gives a new kernel from it");
}

Candidate BuiltinGenerator::candidate(const Problem& problem, Schedule schedule, std::string summary) {
    auto& program = lowered(problem);
    // A carried schedule may have knobs that do nothing here, and would surprise a later refinement.
    for (const auto& [knob, value] : Schedule(schedule)) {
        const auto without = with(schedule, {{knob, 0}});
        if (program.fingerprint(without) == program.fingerprint(schedule)) schedule = without;
    }
    return {NativeFile{fmt::format("{} Schedule: {}.\n{}", kGeneratedBanner, describe(schedule),
                                   program.compiler.source_for(schedule).text())},
            std::move(summary), schedule};
}

}  // namespace evokernel
