#include "core/generate/prompt.h"

#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/domain/verdict_text.h"
#include "core/generate/feedback.h"
#include "core/generate/folding.h"
#include "core/generate/grammar.h"
#include "core/generate/reference.h"
#include "core/generate/templates.h"

namespace evokernel {
namespace {

// The room that references get however long the rest is. A draft has no kernel of its own to learn from.
constexpr std::int64_t kLeastForDraft = 7000;
constexpr std::int64_t kLeastForRefinement = 1000;

/// The further room for the templates that the work calls for, such as the cube's for attention.
constexpr std::int64_t kMostForNeeds = 1700;

/// A model with tools can read a longer one, if steps will not do.
constexpr std::size_t kLongestShownBody = 18000;
constexpr std::int64_t kHeadingTokens = 20;
constexpr std::size_t kStagesBytes = 3000;
constexpr std::size_t kLongestStageLine = 200;

/// What comes before the first `part` line, and what stands under that of `part`.
std::string lines_for(const std::string& part, const std::string& text) {
    std::string kept;
    bool is_kept = true;
    for (const auto line : split(text, '\n')) {
        if (line.starts_with("part ")) is_kept = part.empty() || line.substr(5) == part;
        if (!is_kept || line.empty()) continue;
        kept.append(line.substr(0, kLongestStageLine))
            .append(line.size() > kLongestStageLine ? "...\n" : "\n");
    }
    return abridge(kept, kStagesBytes);
}

std::vector<std::string> stage_names(const compiler::Compiler& compiler, const Schedule& schedule) {
    const auto text = compiler.text_of(compiler::Level::Stages, schedule);
    std::vector<std::string> names;
    for (const auto line : split(text, '\n')) {
        const auto name = line.substr(0, line.find(':'));
        if (!name.empty() && name == identifier_from(name)) names.emplace_back(name);
    }
    return names;
}

/// A kernel as a change of `start`, if that is the shorter.
std::string shown_beside(const Attempt& attempt, const Attempt* start) {
    auto whole = shown_kernel(attempt.candidate);
    const auto difference = start == nullptr ? "" : difference_between(start->candidate, attempt.candidate);
    if (difference.empty() || difference.size() > whole.size() * 2 / 3) return whole;
    return fmt::format("It differs from #{} in this:\n\n{}", start->number, fenced(difference, "diff"));
}

TemplateValues start_values(const Context& context, const PromptOptions& options, const std::string& part) {
    const auto& start = *context.start;
    const auto* best = context.best();
    std::vector<const Attempt*> children;
    std::vector<const Attempt*> others;
    for (const auto* attempt : context.history) {
        if (attempt != &start) (attempt->parent == start.commit ? children : others).push_back(attempt);
    }
    auto source = fenced(start.candidate.source.text(), "cpp");
    if (!part.empty()) {
        source = shown_schedule(options.space->compiler(), start.candidate.schedule.value(), part);
        const auto parted = PartedSource::read(start.candidate.source.text()).value_or(PartedSource());
        const auto own = std::ranges::find(parted.parts, part, &PartedSource::Part::name);
        if (options.ways.bodies && own != parted.parts.end()) {
            const bool is_shown = options.ways.tool_calls == 0 || own->text.size() <= kLongestShownBody;
            source += "\n\n" + (is_shown ? shown_part(parted, *own)
                                         : fmt::format("Its body is long. To see it, read `part {}`.", part));
        }
    }
    return {
        {"start_number", std::to_string(start.number)},
        {"start_source", source},
        {"start_profile", profile_of(start)},
        {"start_lesson", start.dialogue ? start.dialogue->lesson : ""},
        {"start_warnings", feedback_on(start.verdict)},
        {"parts", describe_standings(options.standings)},
        {"fused", options.standings.size() > 1 && options.ways.source
                      ? format_duration(fused_bound(*options.space, context.problem, *start.verdict.latency))
                      : ""},
        {"part", part},
        {"children", list_of(children)},
        {"others", list_of(others)},
        {"best",
         best == &start ? "" : fmt::format("#{} takes {}.", best->number, describe_result(best->verdict))}};
}

/// The pins, the bundle and the two most needed templates. Then the kinds take turns, so that none crowds
/// another out, with the long traces last in each.
std::vector<const MemoryItem*> by_priority(const Context& context) {
    std::map<const MemoryItem*, std::pair<int, bool>> turns;
    std::map<ItemKind, int> counts{{ItemKind::Api, -2}};
    for (const auto* item : context.items) {
        const bool is_basic = item->in_bundle && context.start == nullptr;
        const int turn = context.is_pinned(item) ? -4 : is_basic ? -3 : counts[item->kind]++;
        turns[item] = {turn == 0 && item->kind == ItemKind::Api ? 1 : turn, item->kind == ItemKind::Trace};
    }
    auto items = context.items;
    std::ranges::stable_sort(items, {}, [&](const MemoryItem* item) { return turns[item]; });
    return items;
}

/// A template's values, and how much more it has room for.
class Draft {
public:
    Draft(const Context& context, const PromptOptions& options, const std::string& part)
        : name_(context.start == nullptr ? "draft" : "refine"),
          limit_(options.tokens),
          system_(system_text(context, options.ways)) {
        if (context.start != nullptr) values_ = start_values(context, options, part);
        for (const auto* name : {"basics", "stages", "api", "memories", "unshown", "earlier", "best_source",
                                 "last_result", "last_feedback", "last_source"})
            values_[name];
        values_["task"] = task_text(context, options.ways);
        if (options.ways.steps && part.empty())
            values_["stages"] =
                fenced(lines_for("", options.space->compiler().text_of(compiler::Level::Lowered, {})));
    }

    ChatRequest request() const { return {.system = system_, .user = fill_template(name_, values_)}; }
    std::int64_t tokens() const { return estimated_tokens(request().text()); }

    /// Adds a paragraph to a value, unless the prompt would then have over `most` tokens, or be too long.
    bool add(const std::string& name, const std::string& text, std::int64_t most = INT64_MAX) {
        auto& value = values_[name];
        const auto size = value.size();
        value += value.empty() ? text : "\n\n" + text;
        if (tokens() <= std::min(limit_, most)) return true;
        value.resize(size);
        return false;
    }

private:
    std::string name_;
    std::int64_t limit_;
    std::string system_;
    TemplateValues values_;
};

/// Returns the source that went in, if any. A repair of the user's `own` kernel starts again from that after
/// a reply that could not be used.
Source add_last_attempt(Draft& draft, const Context& context, const Attempt* own) {
    const auto* last = context.last();
    if (last == nullptr || last->verdict.feasible()) return {};
    const auto* shown = last;
    auto feedback = feedback_on(last->verdict);
    if (const auto& source = last->candidate.source;
        own != nullptr && context.start == nullptr &&
        (source.empty() || !project_format().departure_from(own->candidate.source, source).empty())) {
        shown = own;
        feedback += "\n\nSo the source above is the user's own again, of which it said:\n\n" +
                    feedback_on(own->verdict);
    }
    if (context.start == nullptr)
        draft.add("earlier", list_of({context.history.begin(), context.history.end() - 1}));
    const bool fits =
        draft.add("last_result", fmt::format("#{}, {}", last->number, describe_result(last->verdict))) &&
        draft.add("last_feedback", feedback) && !shown->candidate.source.empty() &&
        draft.add("last_source", shown_beside(*shown, context.start));
    return fits ? shown->candidate.source : Source();
}

/// Gives the items that went in. A model with tools is told of the rest.
std::map<std::string, std::string> add_references(Draft& draft, const Context& context, const Ways& ways) {
    const auto least = context.start == nullptr ? kLeastForDraft : kLeastForRefinement;
    auto most = std::max<std::int64_t>(context.method.prompt_tokens, draft.tokens() + least);
    auto for_needs = kMostForNeeds;
    std::map<std::string, std::string> used;
    std::vector<std::string> titles;
    bool has_item = false;
    for (const auto* item : by_priority(context)) {
        const auto text = reference_to(*item, ways.source);
        has_item = has_item || item->kind != ItemKind::Api;
        if (!has_item && !item->wanted_for.empty() && estimated_tokens(text) <= for_needs) {
            for_needs -= estimated_tokens(text);
            most = std::max(most,
                            draft.tokens() + estimated_tokens(text) + kLeastForRefinement + kHeadingTokens);
        }
        // Templates leave room for the items that were chosen by value.
        const auto limit = context.is_pinned(item) ? INT64_MAX : has_item ? most : most - kLeastForRefinement;
        // The bundle is the same for every task, so it comes before the task, where a cache can hold it.
        const auto* place = item->kind != ItemKind::Api                   ? "memories"
                            : item->in_bundle && context.start == nullptr ? "basics"
                                                                          : "api";
        if (draft.add(place, text, limit))
            used[item->id] = "in the prompt";
        else
            titles.push_back(fmt::format("- {}: {}", item->id, replace_all(item->title, "</", "<\\/")));
    }
    if (ways.tool_calls > 0) draft.add("unshown", join(titles, "\n"));
    return used;
}

}  // namespace

std::string shown_schedule(const compiler::Compiler& compiler, const Schedule& schedule,
                           const std::string& part) {
    return fmt::format("Its stages:\n\n{}\n\nIts steps, spelled out, with the next best choices:\n\n{}",
                       fenced(lines_for(part, compiler.text_of(compiler::Level::Nests, schedule))),
                       fenced(lines_for(part, compiler.outline_of(schedule, true).steps)));
}

tl::expected<Proposal, std::string> write_prompt(const Context& context, const PromptOptions& options) {
    const auto& ways = options.ways;
    const auto* focus = furthest_from_bound(options.standings, context.history, context.wishes);
    const auto part = focus == nullptr ? "" : focus->part.name;
    Draft draft(context, options, part);
    if (draft.tokens() > options.tokens) {
        return tl::unexpected<std::string>(
            fmt::format("the shortest prompt needs about {} tokens, and the model has room for {}",
                        draft.tokens(), options.tokens));
    }
    const auto* own = own_kernel(context, ways.as_project);
    const auto last_source = add_last_attempt(draft, context, own);
    if (context.start != nullptr && context.start != context.best() && ways.tool_calls == 0)
        draft.add("best_source", shown_beside(*context.best(), context.start));

    Proposal proposal{.used = add_references(draft, context, ways)};
    auto request = draft.request();
    if (!ways.source) {
        request.grammar =
            schedule_grammar(steps_for(context.problem),
                             stage_names(options.space->compiler(),
                                         part.empty() ? Schedule() : *context.start->candidate.schedule),
                             mapped(proposal.used, [](const auto& entry) { return entry.first; }));
    }
    proposal.question = {std::move(request),
                         context.start != nullptr ? context.start->candidate.source : last_source,
                         own == nullptr ? Source() : own->candidate.source,
                         part,
                         ways.tool_calls,
                         ways.has_own_calls,
                         context.method.works_by_parts()};
    return proposal;
}

}  // namespace evokernel
