#include "core/generate/lessons.h"

#include <cmath>
#include <set>

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/authorship.h"
#include "core/domain/varying.h"
#include "core/domain/verdict_text.h"
#include "core/generate/folding.h"
#include "core/generate/workload.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr std::size_t kLessonFeedbackBytes = 600;
constexpr std::size_t kDiffBytes = 1800;
constexpr std::size_t kTitleBytes = 110;
constexpr double kLeastTellingGain = 1.05;

MemoryItem item_from(const Attempt& attempt, ItemKind kind, std::vector<std::string> tags) {
    return {.id = fmt::format("{}/{}/{}", name_of(kind), attempt.problem.substr(0, 12), attempt.number),
            .kind = kind,
            .targets = {attempt.target},
            .tags = std::move(tags),
            .task = attempt.task,
            .author = attempt.dialogue ? fmt::format("model-written ({})", attempt.author.name) : ""};
}

/// The line of the feedback that names the cause, without its place, so that one mistake reads alike
/// everywhere.
std::string cause_of(const Verdict& verdict) {
    const auto feedback = verdict.feedback();
    std::string_view cause = feedback;
    if (const auto at = cause.find("error: "); at != std::string_view::npos) cause.remove_prefix(at + 7);
    cause = cause.substr(0, std::min(cause.find('\n'), cause.find(". ")));
    const auto cut = abridge(cause, kTitleBytes);
    return cut.substr(0, cut.find('\n'));
}

/// From the first error on, since what comes before it is only the path there.
std::string feedback_of(const Verdict& verdict) {
    const auto feedback = verdict.feedback();
    const auto error = feedback.find("error: ");
    const auto start = error == std::string::npos ? 0 : feedback.rfind('\n', error) + 1;
    return abridge(std::string_view(feedback).substr(start), kLessonFeedbackBytes);
}

std::string listed(const std::vector<TensorSpec>& tensors) {
    const auto parts = mapped(tensors, [](const TensorSpec& tensor) {
        return fmt::format("{} {} {}", tensor.name, name_of(tensor.dtype), format_extents(tensor));
    });
    return abridge(join(parts, ", "), kLessonFeedbackBytes);
}

int gates_passed(const Verdict& verdict) {
    if (verdict.anti_hack.status == GateStatus::Failed) return 0;
    return verdict.feasible() ? 3 : verdict.compile.status == GateStatus::Passed ? 2 : 1;
}

/// A small gain teaches little.
bool is_telling_gain(const Verdict& verdict) {
    return verdict.comparison && verdict.is_new_best() && verdict.comparison->speedup >= kLeastTellingGain;
}

/// The stretch of `code` that has most of the names which `words` has, where a rare name counts for more.
std::string excerpt_for(const std::string& words, const std::string& code) {
    const auto lines = split(code, '\n');
    const auto spoken = identifiers_in(words);
    std::map<std::string_view, int> uses;
    for (const auto name : identifiers_in(code)) uses[name] += std::ranges::count(spoken, name) > 0 ? 1 : 0;
    std::pair<double, std::string> best;
    for (auto first = lines.begin(); first != lines.end(); ++first) {
        std::string stretch;
        std::set<std::string_view> names;
        for (auto line = first; line != lines.end() && stretch.size() + line->size() < kDiffBytes; ++line) {
            stretch.append(*line).append("\n");
            for (const auto name : identifiers_in(line->substr(0, line->find("//")))) names.insert(name);
        }
        double score = 0;
        for (const auto name : names) score += uses[name] > 0 ? 1 / std::sqrt(uses[name]) : 0;
        if (score > best.first) best = {score, std::move(stretch)};
    }
    return best.second;
}

/// The change if it is short. Of a rewrite, what the model's own words point at.
std::string code_of(const Attempt* before, const Attempt& after) {
    const auto& candidate = after.candidate;
    auto change = before == nullptr ? "" : difference_between(before->candidate, candidate);
    if (!change.empty() && change.size() <= kDiffBytes) return change;
    if (is_all_generated(candidate)) return candidate.schedule->text;
    if (!after.dialogue || after.dialogue->lesson.empty()) return "";
    return excerpt_for(after.dialogue->lesson,
                       candidate.schedule ? candidate.schedule->bodies.back().text : candidate.source.text());
}

bool is_telling_loss(const Verdict& verdict) {
    return verdict.comparison && verdict.comparison->standing == Standing::Slower &&
           verdict.comparison->speedup <= 1 / kLeastTellingGain;
}

}  // namespace

MemoryItem trace_of(const Problem& problem, const Attempt& attempt, std::vector<std::string> tags) {
    const auto& verdict = attempt.verdict;
    const auto& schedule = attempt.candidate.schedule;
    const auto result = !verdict.feasible() ? "failed"
                        : !verdict.comparison || verdict.comparison->standing == Standing::Undecided
                            ? "feasible"
                            : fmt::format("{:.2f}x the best so far", verdict.comparison->speedup);
    auto trace = item_from(attempt, ItemKind::Trace, std::move(tags));
    trace.title = fmt::format("{} #{}: {}", attempt.task, attempt.number, result);
    trace.text = trim(fmt::format("{}.\n{}", attempt.candidate.summary, feedback_of(verdict)));
    // A gain that came from a body says nothing for the steps.
    const bool is_of_steps = is_all_generated(attempt.candidate) || only_changes_steps(attempt);
    if (verdict.is_new_best() && is_of_steps && !schedule->text.empty())
        trace.recipe = Recipe{compiler::generalised(schedule->text)};
    const bool keeps_up =
        verdict.is_new_best() || (verdict.comparison && verdict.comparison->standing == Standing::Tie);
    if (is_of_steps ? verdict.is_new_best() : keeps_up && attempt.repeats == 0)
        trace.code = attempt.candidate.source.text();
    if (!trace.code.empty())
        trace.text +=
            fmt::format("\nIt takes {}, and gives {}.", listed(problem.inputs), listed(problem.outputs));
    if (verdict.is_new_best() && !verdict.awaits_timing() && !(schedule && schedule->empty()))
        trace.reached = {workload_of(problem), verdict.latency->microseconds,
                         verdict.latency->kind == LatencyKind::Modelled, schedule};
    return trace;
}

std::optional<MemoryItem> experience_of(const Attempt& attempt, const Attempt* before,
                                        std::vector<std::string> tags) {
    const auto& verdict = attempt.verdict;
    const auto& summary = attempt.candidate.summary;
    const auto lesson = attempt.dialogue ? attempt.dialogue->lesson : "";
    if ((is_all_generated(attempt.candidate) && !attempt.dialogue) || only_changes_steps(attempt) ||
        attempt.candidate.source.empty() || attempt.repeats != 0 || is_carried_over(attempt) ||
        verdict.outcome() == Outcome::Undecided)
        return std::nullopt;
    auto item = item_from(attempt, ItemKind::Experience, std::move(tags));
    if (before != nullptr && before->verdict.outcome() == Outcome::Infeasible &&
        !before->candidate.source.empty() && gates_passed(verdict) > gates_passed(before->verdict)) {
        item.title = "Mended: " + cause_of(before->verdict);
        item.text = fmt::format("A kernel {}:\n{}\nWhat mended it: {}.", describe_result(before->verdict),
                                feedback_of(before->verdict), summary);
        item.code = code_of(before, attempt);
    } else if (before != nullptr && before->verdict.feasible() && is_telling_gain(verdict)) {
        const auto& cured = before->verdict.latency->profile.bottleneck;
        item.title = "Faster: " + summary;
        item.text = fmt::format(
            "This made {} {:.2f}x as fast as the best before it, from a kernel whose bottleneck was {}.",
            attempt.task, verdict.comparison->speedup, cured);
        item.tags.push_back(cured);
        item.code = code_of(before, attempt);
    } else if (!verdict.feasible() && !attempt.by_hand()) {
        item.title = "Failed: " + cause_of(verdict);
        item.text = fmt::format("A kernel {}:\n{}", describe_result(verdict), feedback_of(verdict));
        if (gates_passed(verdict) == 2)
            item.text += fmt::format("\nIt was for {}: {}.", attempt.task, summary);
    } else if (attempt.dialogue && verdict.feasible() && (is_telling_loss(verdict) || !lesson.empty())) {
        item.title = (is_telling_loss(verdict) ? "Slower: " : "Tried: ") + summary;
        item.text = fmt::format("For {}, the result was: {}.", attempt.task, describe_standing(verdict));
        item.code = code_of(before, attempt);
    } else {
        return std::nullopt;
    }
    if (!lesson.empty()) item.text += "\nIts author's lesson: " + lesson;
    return item;
}

}  // namespace evokernel
