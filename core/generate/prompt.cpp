#include "core/generate/prompt.h"

#include <fmt/ranges.h>

#include "core/backend/language/language.h"
#include "core/backend/target.h"
#include "core/backend/task_header.h"
#include "core/base/mapped.h"
#include "core/domain/attempt.h"
#include "core/domain/shrinking.h"
#include "core/domain/source.h"
#include "core/domain/verdict_text.h"
#include "core/generate/templates.h"

namespace evokernel {
namespace {

// More reference material than this costs money and buries the task, however large the context.
constexpr std::int64_t kMostReferenceTokens = 20000;
constexpr std::size_t kFeedbackBytes = 3000;
constexpr std::size_t kMostListedAttempts = 10;
constexpr std::size_t kHotLines = 5;

/// The numbers that the task computes with, in place of the files and variables that they may have come from.
std::string traced_numbers(const Graph& graph) {
    std::string calls;
    for (const auto& node : graph.nodes) {
        std::vector<std::string> numbers;
        for (const auto& [name, operand] : node.operands) {
            if (!operand.numbers.empty())
                numbers.push_back(fmt::format("{}={}", name, fmt::join(operand.numbers, " ")));
        }
        calls += fmt::format("{}({})\n", node.op, join(numbers, ", "));
    }
    return "\n\nIt reads files or variables that are not shown. With them, it calls these operators with "
           "these numbers:\n\n" +
           fenced(abridge(calls, kFeedbackBytes), "");
}

std::string task_text(const Problem& problem) {
    auto text = fenced(problem.runnable.text, "python");
    for (const auto& [path, module] : problem.runnable.modules)
        text += fmt::format("\n\n`{}`:\n\n{}", path, fenced(module, "python"));
    if (problem.graph && !(problem.task.files.empty() && problem.task.variables.empty()))
        text += traced_numbers(*problem.graph);
    return text;
}

bool depends_on_mode(const Problem& problem) {
    const auto text = task_text(problem);
    return std::ranges::any_of(std::array{"BatchNorm", "batch_norm", "ropout"},
                               [&](auto word) { return contains(text, word); });
}

std::string terms_of_check(const Context& context, bool as_project) {
    const auto yes_if = [](bool condition) { return condition ? "yes" : ""; };
    const auto buffers =
        std::ranges::count(context.problem.outputs, TensorRole::ChangedBuffer, &TensorSpec::role);
    return fill_template("check", {{"paper", yes_if(context.check.check == Check::Paper)},
                                   {"tolerance", fmt::format("{}", context.check.tolerance)},
                                   {"shrunken", yes_if(was_shrunk(context.problem))},
                                   {"is_project", yes_if(as_project)},
                                   {"changes_buffers", yes_if(buffers > 0)}});
}

std::string contract(const Context& context, bool as_project) {
    const auto& problem = context.problem;
    const auto& target = find_target(problem.target);
    const auto hardware = hardware_for(problem);
    const auto& language = language_of(target);
    const auto name = as_project && language.projects ? language.projects->contract : language.contract;
    return fill_template(name, {{"device", hardware.name},
                                {"architecture", hardware.architecture},
                                {"cores", std::to_string(hardware.cores)},
                                {"vector_bits", std::to_string(hardware.vector_lanes * 32)},
                                {"local_bytes", std::to_string(hardware.local_bytes)},
                                {"headers", join(target.headers, " ")},
                                {"varying", problem.varying.empty() ? "" : "yes"},
                                {"check", terms_of_check(context, as_project)},
                                {"task_header", fenced(task_header(problem), "cpp")}});
}

/// The user's own kernel, if the answer will be a change of it: they are both projects, or neither is.
const Attempt* own_kernel(const Context& context, bool as_project) {
    const auto* imported = latest_import(context.history);
    return imported != nullptr && (imported->candidate.source.project() != nullptr) == as_project ? imported
                                                                                                  : nullptr;
}

/// What follows the contract where sizes vary, where weights may be prepared, or where the kernel is the
/// user's own.
std::string further_terms(const Context& context, bool as_project) {
    const std::string is_project = as_project ? "yes" : "";
    const auto ranges = mapped(context.problem.varying, [](const VaryingSize& size) {
        return fmt::format("- `{}` is any whole number from {} to {}. The listed values are {}.", size.name,
                           size.values.front(), size.values.back(), format_shape(size.values));
    });
    std::string text;
    if (!ranges.empty())
        text += "\n\n" + fill_template("sizes", {{"ranges", join(ranges, "\n")}, {"is_project", is_project}});
    const bool has_weights =
        std::ranges::count(context.problem.inputs, TensorRole::Weight, &TensorSpec::role) > 0;
    if (context.problem.eval && has_weights && !as_project) text += "\n\n" + fill_template("prepare", {});
    if (const auto* own = own_kernel(context, as_project)) {
        const bool repairs = context.start == nullptr && !own->verdict.feasible();
        text += "\n\n" +
                fill_template("imported", {{"is_project", is_project}, {"repairs", repairs ? "yes" : ""}});
    }
    return text;
}

/// What a failed or undecided attempt was told.
std::string complaint_in(const Verdict& verdict) {
    if (verdict.outcome() != Outcome::Undecided) return verdict.feedback();
    return verdict.compile.status == GateStatus::Passed ? verdict.correctness.message
                                                        : verdict.compile.message;
}

std::string feedback_on(const Verdict& verdict) {
    auto text = complaint_in(verdict);
    for (const auto& warning : verdict.warnings) text += "\nwarning: " + warning;
    return text.empty() ? "" : fenced(abridge(trim(text), kFeedbackBytes));
}

std::string list_of(std::vector<const Attempt*> attempts) {
    if (attempts.size() > kMostListedAttempts)
        attempts.erase(attempts.begin(), attempts.end() - kMostListedAttempts);
    std::vector<std::string> lines;
    for (const auto* attempt : attempts) {
        const auto& verdict = attempt->verdict;
        const auto feedback = complaint_in(verdict);
        const auto detail = attempt->repeats != 0 ? fmt::format("the same as #{}", attempt->repeats)
                            : verdict.feasible()  ? describe_standing(verdict)
                                                  : replace_all(abridge(feedback, 200), "\n", " ");
        lines.push_back(fmt::format("- #{}: {}. Result: {} ({})", attempt->number, attempt->candidate.summary,
                                    describe_result(verdict), detail));
    }
    return join(lines, "\n");
}

/// The text at a place such as "kernel.cpp:12".
std::string line_at(const std::string& place, const Source& source) {
    const auto colon = std::min(place.rfind(':'), place.size() - 1);
    auto file = source.text();
    if (const auto* project = source.project()) {
        const auto files = project->files();
        // A place has only the file's name, which the host code's may share.
        const auto found = std::ranges::find_if(files, [&](const auto& each) {
            return !contains(each.first, project_format().host_folder) &&
                   ("/" + each.first).ends_with("/" + place.substr(0, colon));
        });
        file = found == files.end() ? "" : found->second;
    }
    const auto lines = split(file, '\n');
    const auto number = std::strtoul(place.c_str() + colon + 1, nullptr, 10);
    return number > 0 && number <= lines.size() ? std::string(trim(lines[number - 1])) : "";
}

std::string profile_of(const Attempt& attempt) {
    const auto& cycles = attempt.verdict.latency->profile.line_cycles;
    std::vector<std::pair<std::string, double>> lines(cycles.begin(), cycles.end());
    std::ranges::stable_sort(lines, std::greater{}, [](const auto& line) { return line.second; });
    double total = 0;
    for (const auto& line : lines) total += line.second;
    lines.resize(std::min(lines.size(), kHotLines));
    auto text = describe_latency(*attempt.verdict.latency);
    if (!lines.empty())
        text += "\nThe busiest lines, by their share of all the pipes' cycles (pipes overlap):";
    for (const auto& [place, count] : lines)
        text += fmt::format("\n- {:.0f}%, {}: {}", 100 * count / total, place,
                            line_at(place, attempt.candidate.source));
    return text;
}

TemplateValues refining_values(const Context& context) {
    const auto& start = *context.start;
    const auto* best = context.best();
    std::vector<const Attempt*> children;
    std::vector<const Attempt*> others;
    for (const auto* attempt : context.history) {
        if (attempt != &start) (attempt->parent == start.commit ? children : others).push_back(attempt);
    }
    return {{"start_number", std::to_string(start.number)},
            {"start_source", fenced(start.candidate.source.text(), "cpp")},
            {"start_profile", profile_of(start)},
            {"start_warnings", feedback_on(start.verdict)},
            {"children", list_of(children)},
            {"others", list_of(others)},
            {"best", best == &start ? "" : fmt::format("#{} takes {}", best->number, profile_of(*best))},
            {"best_source", ""}};
}

std::string reference(const MemoryItem& item) {
    // An item must not be able to close its own wrapper.
    const auto inert = [](const std::string& text) {
        return replace_all(text, "</reference", "<\\/reference");
    };
    return fill_template("item", {{"kind", std::string(name_of(item.kind))},
                                  {"title", inert(item.title)},
                                  {"text", inert(item.text)},
                                  {"code", item.code.empty() ? "" : fenced(inert(item.code), "cpp")}});
}

/// API templates that every prompt needs, then what was chosen by value, then the other templates.
std::vector<const MemoryItem*> by_priority(const Context& context) {
    auto items = context.items;
    std::ranges::stable_sort(items, {}, [&](const MemoryItem* item) {
        return context.is_pinned(item) ? 0 : item->in_bundle ? 1 : item->kind != ItemKind::Api ? 2 : 3;
    });
    return items;
}

/// A template's values, and how much more it has room for.
class Draft {
public:
    Draft(const Context& context, const PromptOptions& options)
        : name_(context.start == nullptr ? "draft" : "refine"),
          limit_(options.tokens),
          system_(fill_template("system", {})) {
        if (context.start != nullptr) values_ = refining_values(context);

        values_.insert({{"task", task_text(context.problem)},
                        {"dtype", context.problem.dtype ? std::string(name_of(*context.problem.dtype)) : ""},
                        {"is_project", options.as_project ? "yes" : ""},
                        {"evaluation", context.problem.eval ? "yes" : ""},
                        {"training", !context.problem.eval && depends_on_mode(context.problem) ? "yes" : ""},
                        {"contract", contract(context, options.as_project) +
                                         further_terms(context, options.as_project)}});
        for (const auto* name : {"earlier", "last_result", "last_feedback", "last_source", "api", "memories"})
            values_[name];
    }

    ChatRequest request() const { return {.system = system_, .user = fill_template(name_, values_)}; }
    std::int64_t tokens() const { return estimated_tokens(request().text()); }

    /// Adds a paragraph to a value, unless the prompt would then be too long.
    bool add(const std::string& name, const std::string& text) {
        auto& value = values_[name];
        const auto size = value.size();
        value += value.empty() ? text : "\n\n" + text;
        if (tokens() <= limit_) return true;
        value.resize(size);
        return false;
    }

    void allow_at_most(std::int64_t more_tokens) { limit_ = std::min(limit_, tokens() + more_tokens); }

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
    auto source = last->candidate.source;
    auto feedback = feedback_on(last->verdict);
    if (own != nullptr && context.start == nullptr &&
        (source.empty() || !project_format().departure_from(own->candidate.source, source).empty())) {
        source = own->candidate.source;
        feedback += "\n\nSo the source above is the user's own again, of which it said:\n\n" +
                    feedback_on(own->verdict);
    }
    if (context.start == nullptr)
        draft.add("earlier", list_of({context.history.begin(), context.history.end() - 1}));
    const bool fits =
        draft.add("last_result", fmt::format("#{}, {}", last->number, describe_result(last->verdict))) &&
        draft.add("last_feedback", feedback) && !source.empty() &&
        draft.add("last_source", fenced(source.text(), "cpp"));
    return fits ? source : Source();
}

}  // namespace

tl::expected<Proposal, std::string> write_prompt(const Context& context, const PromptOptions& options) {
    Draft draft(context, options);
    if (draft.tokens() > options.tokens) {
        return tl::unexpected<std::string>(
            fmt::format("the shortest prompt needs about {} tokens, and the model has room for {}",
                        draft.tokens(), options.tokens));
    }
    const auto* own = own_kernel(context, options.as_project);
    const auto last_source = add_last_attempt(draft, context, own);
    if (context.start != nullptr && context.start != context.best())
        draft.add("best_source", fenced(context.best()->candidate.source.text(), "cpp"));

    Proposal proposal;
    draft.allow_at_most(kMostReferenceTokens);
    for (const auto* item : by_priority(context)) {
        if (draft.add(item->kind == ItemKind::Api ? "api" : "memories", reference(*item)))
            proposal.used[item->id] = "in the prompt";
    }
    proposal.question = {draft.request(),
                         context.start != nullptr ? context.start->candidate.source : last_source,
                         own == nullptr ? Source() : own->candidate.source};
    return proposal;
}

}  // namespace evokernel
