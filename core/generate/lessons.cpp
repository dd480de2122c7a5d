#include "core/generate/lessons.h"

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/authorship.h"
#include "core/domain/varying.h"
#include "core/domain/verdict_text.h"
#include "core/generate/workload.h"
#include "core/workspace/line_changes.h"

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

/// A rewrite has no change to point at, and its trace shows it better.
std::string change_between(const Attempt& before, const Attempt& after) {
    const auto diff = diff_of(before.candidate.source.text(), after.candidate.source.text());
    return diff.size() <= kDiffBytes ? diff : "";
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
    if (is_all_generated(attempt.candidate) || only_changes_steps(attempt) ||
        attempt.candidate.source.empty() || attempt.repeats != 0 || is_carried_over(attempt) ||
        verdict.outcome() == Outcome::Undecided)
        return std::nullopt;
    auto item = item_from(attempt, ItemKind::Experience, std::move(tags));
    if (before != nullptr && before->verdict.outcome() == Outcome::Infeasible &&
        !before->candidate.source.empty() && gates_passed(verdict) > gates_passed(before->verdict)) {
        item.title = "Mended: " + cause_of(before->verdict);
        item.text = fmt::format("A kernel {}:\n{}\nWhat mended it: {}.", describe_result(before->verdict),
                                feedback_of(before->verdict), summary);
        item.code = change_between(*before, attempt);
    } else if (before != nullptr && before->verdict.feasible() && is_telling_gain(verdict)) {
        const auto& cured = before->verdict.latency->profile.bottleneck;
        item.title = "Faster: " + summary;
        item.text = fmt::format(
            "This made {} {:.2f}x as fast as the best before it, from a kernel whose bottleneck was {}.",
            attempt.task, verdict.comparison->speedup, cured);
        item.tags.push_back(cured);
        item.code = change_between(*before, attempt);
    } else if (!verdict.feasible() && !attempt.by_hand()) {
        item.title = "Failed: " + cause_of(verdict);
        item.text = fmt::format("A kernel {}:\n{}", describe_result(verdict), feedback_of(verdict));
        if (gates_passed(verdict) == 2)
            item.text += fmt::format("\nIt was for {}: {}.", attempt.task, summary);
    } else {
        return std::nullopt;
    }
    return item;
}

}  // namespace evokernel
