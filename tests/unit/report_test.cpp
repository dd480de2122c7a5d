#include <gmock/gmock.h>

#include "core/report/views.h"
#include "core/service/reporting.h"

namespace evokernel::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr double kNoCompile = -1;
constexpr double kWrong = 0;

/// A task whose attempts had these latencies.
TaskRun task(const std::string& name, const std::vector<double>& latencies,
             const std::string& target = "ascend-emu", std::optional<double> pytorch_us = {}) {
    std::vector<Attempt> attempts;
    std::optional<Baseline> baseline;
    double best = 0;
    for (const double microseconds : latencies) {
        const auto gate = [](bool passes) { return Gate{passes ? GateStatus::Passed : GateStatus::Failed}; };
        auto& attempt = attempts.emplace_back(Attempt{.commit = std::to_string(attempts.size()),
                                                      .verdict = {.anti_hack = gate(true),
                                                                  .compile = gate(microseconds != kNoCompile),
                                                                  .correctness = gate(microseconds > 0)},
                                                      .usage = {100, 10, 0.5}});
        if (microseconds <= 0) continue;
        attempt.verdict.latency = Latency{.microseconds = microseconds,
                                          .kind = pytorch_us ? LatencyKind::Measured : LatencyKind::Modelled};
        if (best > 0)
            attempt.verdict.comparison =
                Comparison{microseconds < best ? evokernel::Standing::Faster : evokernel::Standing::Slower};
        if (!attempt.verdict.is_new_best()) continue;
        best = microseconds;
        if (pytorch_us)
            baseline = Baseline{
                .commit = attempt.commit, .kernel_us = best, .module_us = best, .eager_us = *pytorch_us};
    }
    std::vector<const Attempt*> listed;
    listed.reserve(attempts.size());
    for (const auto& attempt : attempts) listed.push_back(&attempt);
    return task_run({.id = name + target, .target = target, .task = {name}}, listed, baseline);
}

Arm arm(std::string name, std::vector<TaskRun> tasks) { return {std::move(name), {Run{std::move(tasks)}}}; }

TEST(Reports, GiveRatesByAttemptAndTheSpreadOfSpeedups) {
    const auto report =
        make_report({arm("one", {task("a", {kNoCompile, kWrong, 80, 10}), task("b", {40, 20, 30}),
                                 task("c", {kNoCompile}), task("d", {5})})},
                    {});
    const auto& summary = report.summaries.at(0);
    EXPECT_EQ(summary.by_attempt.at(0).compiled.value, 0.5);
    EXPECT_EQ(summary.by_attempt.at(1).compiled.value, 0.75);
    EXPECT_EQ(summary.by_attempt.at(1).correct.value, 0.5);
    EXPECT_NEAR(summary.end.correct.low, 0.3006, 1e-4);  // Wilson's, for 3 of 4
    EXPECT_NEAR(summary.end.correct.high, 0.9544, 1e-4);
    const auto speedups = summary.end.over_draft.value();
    EXPECT_NEAR(speedups.median, 2, 1e-9);
    EXPECT_NEAR(speedups.upper_quartile, 5, 1e-9);
    EXPECT_NEAR(speedups.geometric_mean.value, 2.5198, 1e-4);
    EXPECT_NEAR(speedups.share_faster, 2.0 / 3, 1e-9);
    EXPECT_EQ(summary.usage.input_tokens, 900);
    EXPECT_EQ(summary.usage.cost, 4.5);
    EXPECT_FALSE(summary.end.over_pytorch || summary.race);
}

TEST(Reports, CountUntriedTasksAndTakeTheBestFromHandEditsToo) {
    const auto attempt = [](const Author& author, double microseconds) {
        const Gate passed{GateStatus::Passed};
        return Attempt{.author = author,
                       .verdict = {.anti_hack = passed,
                                   .compile = passed,
                                   .correctness = passed,
                                   .latency = Latency{.microseconds = microseconds}}};
    };
    const std::vector<ProblemRecord> records{
        {{.id = "improved", .target = "cpu"}, {attempt({"builtin"}, 80), attempt(kHandEdit, 20)}},
        {{.id = "by hand", .target = "cpu"}, {attempt(kHandEdit, 7)}},
        {{.id = "untried", .target = "cpu"}}};
    const auto summary = make_report({{"one", {run_of(records)}}}, {}).summaries.at(0);
    EXPECT_EQ(summary.end.tasks, 3);
    EXPECT_DOUBLE_EQ(summary.end.correct.value, 2.0 / 3);
    EXPECT_EQ(summary.attempts, 1);
    EXPECT_EQ(summary.tasks[0][0].best_us(), 20);
    EXPECT_EQ(summary.tasks[0][0].over_draft(), 4);
    EXPECT_EQ(summary.tasks[1][0].best_us(), 7);
}

TEST(Reports, KeepTargetsApartAndLeaveOutDegenerateSpeedups) {
    auto hollow = task("b", {100, 1}, "cpu", 100);
    hollow.degenerate = true;
    const auto report =
        make_report({arm("one", {task("a", {100, 1}), task("a", {40, 20}, "cpu", 30), hollow})}, {});
    ASSERT_EQ(report.summaries.size(), 2);
    EXPECT_EQ(report.summaries[0].kind, LatencyKind::Modelled);
    EXPECT_EQ(report.summaries[1].label, "one on cpu");
    EXPECT_NEAR(report.summaries[1].end.over_pytorch->geometric_mean.value, 1.5, 1e-9);
}

TEST(Reports, CountAttemptsToTheBestKnownWithAMissAsTheBudgetPlusOne) {
    const Arm quick{
        "quick", {report::Run{{task("a", {100, 10.4})}}, report::Run{{task("a", {100, 50, 50, 9})}}}, 15};
    const Arm slow{"slow", {report::Run{{task("a", {100, 10.6})}}}, 15};
    const auto report = make_report({slow, quick}, {.subject = "quick", .best_known = {{"aascend-emu", 10}}});
    EXPECT_EQ(report.summaries[0].race->attempts.value, 16);
    EXPECT_EQ(report.summaries[1].race->attempts.value, 3);
    EXPECT_EQ(report.summaries[0].race->subject_over_this->value, 3.0 / 16);
}

TEST(Reports, KeepNamesAsTextInThePageAndInASpreadsheet) {
    const auto report =
        make_report({arm("<script>\"", {task("=1+1", {2, 1}), task("1-2", {1}), task("a,\"b\"", {1})})},
                    {.title = "</title>"});
    EXPECT_THAT(to_html(report), AllOf(HasSubstr("&lt;script&gt;&quot;"), HasSubstr("<h1>&lt;/title&gt;"),
                                       Not(HasSubstr("<script")), Not(HasSubstr("nan"))));
    EXPECT_THAT(to_csv(report), AllOf(HasSubstr(R"("'=1+1","Over first draft",2,,)"), HasSubstr(R"("'1-2")"),
                                      HasSubstr(R"("a,""b""")")));
}

TEST(Reports, NameAFamilyByItsHeaviestOperator) {
    const auto family = [](std::vector<Node> nodes) {
        return family_of({.graph = Graph{.nodes = std::move(nodes)}});
    };
    EXPECT_EQ(family({{"addmm"}, {"native_group_norm"}}), "matmul");
    EXPECT_EQ(family({{"bmm"}, {"_softmax"}}), "attention");
    EXPECT_EQ(family({{"sum"}, {"mul"}}), "reduction");
    EXPECT_EQ(family({{"maximum"}}), "pointwise");
}

}  // namespace
}  // namespace evokernel::report
