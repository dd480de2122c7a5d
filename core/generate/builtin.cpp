#include "core/generate/builtin.h"

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/random.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/tunables.h"

namespace evokernel {
namespace {

using compiler::Unsupported;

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
    const bool from_draft = context.start->candidate.schedule->text.empty();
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

const compiler::Outline& BuiltinGenerator::Lowered::outline(const Schedule& schedule) {
    auto key = schedule.text;
    for (const auto& body : schedule.bodies) key += content_hash({body.part, body.key});
    if (!outlines.contains(key)) outlines.emplace(key, compiler.outline_of(schedule));
    return outlines.at(key);
}

bool BuiltinGenerator::Lowered::are_alike(const Schedule& a, const Schedule& b) {
    return a.bodies == b.bodies && outline(a).steps == outline(b).steps;
}

Schedule BuiltinGenerator::Lowered::with(Schedule schedule, const std::string& steps) const {
    schedule.text = compiler::with_steps(schedule.text, steps);
    return compiler.adapted(std::move(schedule));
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
        const auto from = program.with(*start, "");
        const auto schedule = program.with(from, item.recipe->steps);
        // A large draft has some steps without asking for them. One of the recipe's own must really apply.
        const auto is_met = [&](const std::string& need) {
            if (has_word(item.recipe->steps, need) && has_word(program.outline(schedule).steps, need))
                return true;
            return std::ranges::count(program.compiler.traits(), need) > 0 || has_word(from.text, need) ||
                   has_word(program.outline(from).steps, need);
        };
        for (const auto& need : item.recipe->needs) {
            if (!is_met(need)) return fmt::format("it needs `{}`", need);
        }
        if (compiler::with_steps(from.text, item.recipe->steps) == from.text)
            return "the start point already has it";
        if (program.are_alike(from, schedule)) {
            const auto added = lines_of(item.recipe->steps);
            for (const auto& [step, reason] : program.outline(schedule).idle) {
                if (!added.empty() && step == added.back())
                    return "it would change nothing in this kernel: " + reason;
            }
            return "it would change nothing in this kernel";
        }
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
    if (const auto repeated = repeated_attempt(context, {})) {
        throw Unsupported(
            "the plain lowering, attempt {}, did not pass, and the built-in generator has no "
            "other draft",
            *repeated);
    }
    return {candidate(context.problem, {}, "the plain lowering")};
}

Proposal BuiltinGenerator::refine(const Context& context) {
    if (!context.start->candidate.schedule) return tune(context);
    auto& program = lowered(context.problem);
    // Each item alone gives a new kernel, but together they may not; then the last is dropped.
    for (auto items = items_to_apply(context); !items.empty(); items.pop_back()) {
        auto schedule = program.with(*context.start->candidate.schedule, "");
        std::vector<std::string> added;
        Proposal proposal;
        std::vector<std::string> titles;
        for (const auto* item : items) {
            if (tunes_constants(*item)) {
                auto tuned = tuned_body(context, schedule);
                if (!tuned) continue;
                schedule = std::move(tuned->first);
                proposal.used[item->id] = "changed " + tuned->second;
                titles.push_back(tuned->second);
                continue;
            }
            const auto next = program.with(schedule, item->recipe->steps);
            const auto before = lines_of(schedule.text);
            auto fresh = lines_of(next.text);
            const bool conflicts = std::ranges::any_of(
                added, [&](const std::string& step) { return std::ranges::count(fresh, step) == 0; });
            if (conflicts || program.are_alike(schedule, next)) continue;
            schedule = next;
            std::erase_if(fresh,
                          [&](const std::string& step) { return std::ranges::count(before, step) > 0; });
            added.insert(added.end(), fresh.begin(), fresh.end());
            proposal.used[item->id] =
                fresh.empty() ? "took steps out" : fmt::format("added `{}`", join(fresh, "; "));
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
