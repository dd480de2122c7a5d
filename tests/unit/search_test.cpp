#include "core/search/search.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/service/retiming.h"
#include "core/verify/timing.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

/// Reads two practices at each stage, uses only the first, and writes whatever the test says.
struct ScriptedGenerator : Generator {
    std::string name() const override { return "scripted"; }

    std::vector<Quota> quotas(Stage, std::size_t) const override { return {{{ItemKind::Practice}, 2}}; }
    std::optional<std::string> objection(const Context&, const MemoryItem&) override { return std::nullopt; }
    tl::expected<Proposal, std::string> generate(const Context& context) override {
        if (context.start != nullptr && context.start->number == refused_start)
            return tl::unexpected<std::string>("not from here");
        Proposal proposal{{NativeFile{source}}, {{context.items.front()->id, "read"}}};
        if (uses_both) proposal.used[context.items.back()->id] = "read";
        return proposal;
    }

    std::string source;
    int refused_start = 0;
    bool uses_both = false;
};

/// A source is its own latency, or "wrong", or "unknown".
Verdict judge(const Problem&, const Source& candidate, const std::optional<Rival>& rival) {
    const auto& source = candidate.text();
    Verdict verdict{.anti_hack = {GateStatus::Passed}, .compile = {GateStatus::Passed}};
    if (source.starts_with("unknown")) return verdict;
    verdict.correctness.status = source.starts_with("wrong") ? GateStatus::Failed : GateStatus::Passed;
    if (!verdict.feasible()) return verdict;
    verdict.latency = Latency{std::stod(source)};
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
    return verdict;
}

class Searching : public ::testing::Test {
protected:
    Attempt attempt(const std::string& source) {
        generator.source = source + "/" + std::to_string(record.attempts.size());  // so that it is no repeat
        return carry_out(std::nullopt);
    }
    Attempt carry_out(std::optional<Plan> plan) {
        Turn turn(place(), on_this_machine, std::move(plan));
        return carry_out(turn);
    }
    Attempt carry_out(Turn& turn) { return *search().attempt(turn).get().value(); }
    Place place() const { return {record.problem.id, records.memory().now()}; }
    Search search() { return {records, {writer, writer}, options}; }
    Search::Result timed_again(int number) {
        auto searching = search();
        return time_again(records, searching, on_this_machine, record.problem.id, number);
    }

    Verify on_this_machine = [this](const Problem& problem, const Source& source,
                                    const std::optional<Rival>& rival) {
        auto verdict = judge(problem, source, rival);
        if (!verdict.latency) return verdict;
        verdict.latency->device = device;
        verdict.latency->is_disturbed = is_busy;
        if (rival) {  // side by side, and so on one machine
            verdict.comparison = compare_latencies(
                *verdict.latency, {.microseconds = std::stod(rival->source.text()), .device = device});
        }
        return verdict;
    };
    std::vector<int> due() const {
        return due_for_timing(record, {},
                              [this](const Latency& latency) { return latency.device != device; });
    }

    double q(const std::string& item, Stage stage = Stage::Refining) const {
        return records.memory().values().now().by_paper(item, stage, "cpu").q;
    }

    TemporaryFolder folder = scratch_folder();
    Records records{folder.path(), Workspace::Access::Write};
    const ProblemRecord& record =
        records.add(Problem{.id = "0123456789abcdef", .target = "cpu", .task = {"task"}});
    std::shared_ptr<ScriptedGenerator> writer = std::make_shared<ScriptedGenerator>();
    ScriptedGenerator& generator = *writer;
    std::string device;
    bool is_busy = false;
    SearchOptions options{.method = {.epsilon_start = 0, .epsilon_end = 0, .strategy = Strategy::Paper}};
};

TEST_F(Searching, DraftingLastsUntilAKernelIsFeasibleAndMovesQ1) {
    const auto failed = attempt("wrong");
    EXPECT_EQ(failed.reward->raw, -1);
    EXPECT_DOUBLE_EQ(q(failed.retrieval.pool[0].item, Stage::Drafting), -0.2);
    EXPECT_EQ(q(failed.retrieval.pool[0].item), 0);
    EXPECT_EQ(q(failed.retrieval.pool[1].item, Stage::Drafting), 0) << "it was retrieved, but not used";

    const auto passed = attempt("100");
    EXPECT_EQ(passed.stage, Stage::Drafting);
    EXPECT_NE(passed.retrieval.pool[0].item, failed.retrieval.pool[0].item);
    EXPECT_DOUBLE_EQ(q(passed.retrieval.pool[0].item, Stage::Drafting), 0.2);
    EXPECT_EQ(attempt("100").stage, Stage::Refining);
}

TEST_F(Searching, ARefinementRewardsItsItemAndItsStartPoint) {
    const auto draft = attempt("100");
    const auto faster = attempt("50");
    EXPECT_EQ(faster.parent, draft.commit);
    EXPECT_DOUBLE_EQ(faster.reward->raw, 0.6);  // tanh(ln 2)
    EXPECT_DOUBLE_EQ(q(faster.retrieval.pool[0].item), 0.12);
    EXPECT_DOUBLE_EQ(faster.retrieval.pool[0].q_after, 0.12);
    EXPECT_DOUBLE_EQ(q(draft.start_point_id()), 0.12);
    EXPECT_DOUBLE_EQ(q(faster.start_point_id()), 0.6);

    const auto tie = attempt("49.5");
    EXPECT_EQ(tie.parent, faster.commit);
    EXPECT_EQ(tie.reward->raw, 0);
    EXPECT_EQ(record.best()->commit, faster.commit);

    const auto broken = attempt("wrong");
    EXPECT_EQ(broken.reward->raw, -1);
    EXPECT_DOUBLE_EQ(broken.reward->mean, 0.3);
    EXPECT_EQ(broken.reward->normalised, -3);
}

TEST_F(Searching, AKernelThatCouldNotBeTimedMovesNothingUntilItIsTimedAgain) {
    const auto draft = attempt("100");
    is_busy = true;
    const auto untimed = attempt("50");
    EXPECT_EQ(untimed.verdict.comparison->standing, Standing::Undecided);
    EXPECT_FALSE(untimed.reward);
    EXPECT_THAT(untimed.updates, ::testing::IsEmpty());
    EXPECT_EQ(record.best()->commit, draft.commit);
    EXPECT_EQ(search().plan(place())->attempt.retrieval.start_points.size(), 1);
    EXPECT_FALSE(timed_again(untimed.number));
    EXPECT_EQ(due(), std::vector{untimed.number});

    is_busy = false;
    const auto timed = *timed_again(untimed.number).value();
    EXPECT_EQ(record.best()->commit, timed.commit);
    EXPECT_DOUBLE_EQ(timed.reward->raw, 0.6);
    EXPECT_DOUBLE_EQ(q(untimed.retrieval.pool[0].item), 0.12);
    EXPECT_EQ(record.generated(), 2);
    EXPECT_THAT(due(), ::testing::IsEmpty());
}

TEST_F(Searching, AFirstKernelIsRightEvenIfItCouldNotBeTimed) {
    is_busy = true;
    const auto draft = attempt("100");
    EXPECT_EQ(draft.reward->raw, 1);
    is_busy = false;
    const auto timed = *timed_again(due().at(0)).value();
    EXPECT_FALSE(timed.reward) << "it has had its reward";
    EXPECT_EQ(record.feasible({}), std::vector{record.best()});
    EXPECT_FALSE(record.best()->verdict.awaits_timing());
}

TEST_F(Searching, TimesFromAnotherMachineAreNeverCompared) {
    const auto draft = attempt("100");
    attempt("200");
    const auto best = attempt("10");
    device = "fewer cores";
    EXPECT_EQ(due(), (std::vector{best.number, draft.number}));
    const double value = q(best.start_point_id());
    const auto again = *timed_again(best.number).value();
    EXPECT_EQ(record.best()->commit, again.commit);
    EXPECT_EQ(q(again.start_point_id()), value);

    generator.refused_start = again.number;
    const auto from_an_old_start = attempt("50");
    EXPECT_EQ(from_an_old_start.verdict.comparison->standing, Standing::Slower);
    EXPECT_LT(from_an_old_start.reward->raw, 0) << "it was timed beside the best";
}

TEST_F(Searching, ThePapersRuleLeavesAStartPointWhoseValueHasFallen) {
    attempt("100");
    const auto fastest = attempt("50");
    EXPECT_EQ(attempt("wrong").parent, fastest.commit);
    for (int i = 0; i < 2; ++i) attempt("wrong");
    EXPECT_NE(attempt("wrong").parent, fastest.commit);
}

class SearchingByChange : public Searching {
protected:
    SearchingByChange() { options.method.strategy = Strategy::EvoKernel; }

    Attempt attempt_from(const Attempt& start, const std::string& source) {
        generator.source = source;
        Turn turn(place(), on_this_machine);
        turn.start = start.commit;
        return carry_out(turn);
    }
};

TEST_F(SearchingByChange, GainsOfAnySizeAreToldApartAndNoneLowersItsItem) {
    attempt("100000");
    for (const auto& [source, speedup] : {std::pair{"100", 1000.0}, {"10", 10.0}, {"9.5", 10 / 9.5}}) {
        const auto win = attempt(source);
        ASSERT_EQ(win.updates.size(), 1);
        EXPECT_NEAR(win.updates[0].reward, std::log(speedup), 1e-9);
        EXPECT_GT(win.retrieval.pool[0].q_after, win.retrieval.pool[0].q_before) << source;
        EXPECT_GT(win.reward->least_rise, 0);
    }
    EXPECT_EQ(q(record.attempts.back().updates[0].item), 0) << "the paper's values are its own";
}

TEST_F(SearchingByChange, GroundThatWasWonBeforeEarnsNothingAndCostsNothing) {
    const auto slow = attempt("100");
    attempt("10");
    EXPECT_EQ(attempt_from(slow, "50").updates.at(0).reward, 0);
    EXPECT_NEAR(attempt_from(slow, "200").updates.at(0).reward, -std::log(2), 1e-9);
    EXPECT_NEAR(attempt_from(slow, "5").updates.at(0).reward, std::log(2), 1e-9);
}

TEST_F(SearchingByChange, ItemsShareOneSurprise) {
    attempt("100");
    generator.uses_both = true;
    const auto updates = attempt("80").updates;
    ASSERT_EQ(updates.size(), 2);
    EXPECT_NEAR(tempered(updates[0].reward) + tempered(updates[1].reward), tempered(std::log(1.25)), 1e-9);
    EXPECT_NEAR(updates[0].rate + updates[1].rate, 1, 1e-9);
}

TEST_F(SearchingByChange, OnlyAStartPointWithARealChanceIsTakenAndTheSearchEnds) {
    const auto hopeless = attempt("1000");
    const auto near = attempt("110");
    attempt("100");
    std::set<std::string> starts;
    std::string reason;
    while (reason.empty() && record.attempts.size() < 60) {
        generator.source = fmt::format("900/{}", record.attempts.size());
        Turn turn(place(), on_this_machine);
        const auto result = search().attempt(turn).get();
        result ? void(starts.insert((*result)->parent)) : void(reason = result.error());
    }
    EXPECT_TRUE(starts.contains(near.commit));
    EXPECT_FALSE(starts.contains(hopeless.commit));
    EXPECT_THAT(reason, ::testing::HasSubstr("nothing is likely to gain 0.5%"));
    options.method.least_gain = 0;
    EXPECT_TRUE(attempt("90").verdict.is_new_best());
}

TEST_F(Searching, LambdaWidensWhileStalledAndEpsilonFalls) {
    options.method = {.budget = 11, .strategy = Strategy::Paper};
    std::vector<int> lambdas;
    for (const auto* source : {"9", "9", "9", "9", "9", "9", "9", "9", "9", "1", "1"})
        lambdas.push_back(attempt(source).retrieval.lambda);
    EXPECT_THAT(lambdas, ::testing::ElementsAre(3, 3, 3, 6, 6, 12, 12, 24, 24, 30, 3));
    EXPECT_DOUBLE_EQ(record.attempts.front().retrieval.epsilon, 0.3);
    EXPECT_DOUBLE_EQ(record.attempts.back().retrieval.epsilon, 0.05);
}

TEST_F(Searching, NoVerdictMovesNoValue) {
    const auto undecided = attempt("unknown");
    EXPECT_FALSE(undecided.reward);
    EXPECT_TRUE(undecided.updates.empty());
}

TEST_F(Searching, AHandEditEarnsNoCreditAndCostsNoBudget) {
    const auto draft = attempt("100");
    const auto edit = carry_out(
        Plan{{.parent = draft.commit, .author = kHandEdit, .candidate = {Source::from_text("50")}}});
    EXPECT_EQ(q(draft.start_point_id()), 0);
    EXPECT_EQ(record.generated(), 1);
    EXPECT_EQ(attempt("40").parent, edit.commit);
}

TEST_F(Searching, ARepeatSharesItsVerdictAndIsNoNewStartPoint) {
    const auto draft = attempt("100");
    attempt("50");
    auto plan = search().plan(place()).value();
    plan.attempt.candidate.source = NativeFile{draft.candidate.source.text() + "\n"};
    Turn unable_to_verify(place(), {}, plan);
    const auto repeat = carry_out(unable_to_verify);
    EXPECT_EQ(repeat.repeats, 1);
    EXPECT_DOUBLE_EQ(repeat.reward->raw, -0.6);
    EXPECT_EQ(record.feasible({}).size(), 2);
}

TEST_F(Searching, AnEditThatLandsDuringAReviewIsTheKernelToBeat) {
    const auto draft = attempt("100");
    generator.source = "80";
    struct SlowReview : Turn {
        using Turn::Turn;
        Async<> earlier_turns() override { co_return meanwhile(); }
        std::function<void()> meanwhile;
    } turn(place(), on_this_machine);
    turn.meanwhile = [&] {
        carry_out(
            Plan{{.parent = draft.commit, .author = kHandEdit, .candidate = {Source::from_text("50")}}});
    };
    EXPECT_EQ(carry_out(turn).number, 3);
    EXPECT_TRUE(record.best()->by_hand());
}

TEST_F(Searching, EverythingComesBackFromTheWorkspace) {
    for (const auto* source : {"wrong", "100", "50", "70", "20"}) attempt(source);
    records.steer("fuse", Steering::Banned);
    const Records reopened(folder.path(), Workspace::Access::Read);
    EXPECT_EQ(reopened.problems().at(0).best()->commit, record.best()->commit);
    EXPECT_EQ(reopened.reward_scale("cpu").normalise(0.5, {}).normalised,
              records.reward_scale("cpu").normalise(0.5, {}).normalised);
    EXPECT_EQ(reopened.memory().find("fuse")->steering, Steering::Banned);
    ASSERT_EQ(reopened.memory().items().size(), records.memory().items().size());
    for (const auto& item : records.memory().items()) {
        EXPECT_EQ(reopened.memory_row(item, "cpu").drafting.q, records.memory_row(item, "cpu").drafting.q);
        EXPECT_EQ(reopened.memory_row(item, "cpu").refining.q, records.memory_row(item, "cpu").refining.q);
    }
}

}  // namespace
}  // namespace evokernel::testing
