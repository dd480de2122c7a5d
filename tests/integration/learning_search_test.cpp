// What the search learns with the built-in generator. No kernel is built: a part's time follows from its
// steps.
#include <gmock/gmock.h>

#include <cmath>

#include "core/base/mapped.h"
#include "core/domain/parted_source.h"
#include "core/generate/builtin.h"
#include "core/generate/changes.h"
#include "core/search/search.h"
#include "core/verify/timing.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

class LearningSearch : public ::testing::Test {
protected:
    static constexpr auto kUsual = "inline *; fuse *; vectorise *; bind *";

    /// Two softmaxes that are alike, and a sum that is not.
    static const Problem& three_parts() {
        static const auto loaded =
            lab().load(task_text("x, y, z: (x.softmax(-1), y.softmax(-1), z.sum(-1))",
                                 "torch.rand(64, 4096), torch.rand(64, 4096), torch.rand(50, 9000)"));
        return loaded;
    }
    static const Problem& one_softmax() {
        static const auto loaded =
            lab().load(task_text("scores: scores.softmax(-1)", "torch.rand(64, 4096)"));
        return loaded;
    }

    static fs::path without_shipped(const fs::path& folder) {
        {
            const Workspace created(folder, Workspace::Access::Write);
        }
        Settings{.method = {.shipped = false}}.save(folder / "evokernel.toml");
        return folder;
    }

    /// Four vectors at a time halve a softmax and double a sum. Prefetching does nothing.
    static double time_of(const Part& part) {
        const auto has = [&](std::string_view word, std::string_view end) {
            return std::ranges::any_of(
                part.steps, [&](const auto& step) { return step.starts_with(word) && step.ends_with(end); });
        };
        const double unrolled = !has("unroll", " 4") ? 1 : part.name.starts_with("sum") ? 2 : 0.5;
        return 100 * unrolled * (has("vectorise", "") ? 1 : 8) * (has("bind", "") ? 1 : 2);
    }

    Verify verify = [](const Problem& problem, const Source& source, const std::optional<Rival>& rival) {
        Verdict verdict{.anti_hack = {GateStatus::Passed},
                        .compile = {GateStatus::Passed},
                        .correctness = {GateStatus::Passed},
                        .latency = Latency{.kind = LatencyKind::Modelled}};
        const auto steps = PartedSource::read(source.text()).value().schedule;
        for (const auto& part : compiler_for(problem).outline_of({steps}).parts) {
            verdict.latency->microseconds += time_of(part);
            verdict.latency->profile.parts.push_back({part.name, time_of(part)});
        }
        if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
        return verdict;
    };

    Search::Result attempt(const Problem& problem, std::optional<Plan> plan = {}) {
        records.add(problem);
        Turn turn({problem.id, records.memory().now()}, verify, std::move(plan));
        return search.attempt(turn).get();
    }
    Attempt by_hand(const Problem& problem, const std::string& steps) {
        return *attempt(problem, Plan{{.author = kHandEdit,
                                       .candidate = compiler_for(problem).candidate_for({steps})}})
                    .value();
    }
    MemoryChange distil(const Problem& problem) { return search.distil(records.problem(problem.id), verify); }

    TemporaryFolder folder = scratch_folder();
    Records records{without_shipped(folder.path()), Workspace::Access::Write};
    std::shared_ptr<BuiltinGenerator> generator = std::make_shared<BuiltinGenerator>();
    Search search{records, {generator, generator}, {}};
};

TEST_F(LearningSearch, EachChangeEarnsItsOwnRewardAndTheBestOfEachPartIsKept) {
    by_hand(three_parts(), kUsual);
    records.steer("cpu/unroll-4", Steering::Pinned);
    const auto mixed = *attempt(three_parts()).value();
    records.steer("cpu/unroll-4", Steering::Free);
    EXPECT_EQ(mixed.verdict.comparison->standing, Standing::Tie);
    EXPECT_THAT(
        mapped(mixed.changes, [](const auto& each) { return std::round(100 * std::exp(each.reward)); }),
        ::testing::UnorderedElementsAre(200, 200, 50));
    EXPECT_THAT(mapped(mixed.updates, &ValueUpdate::item),
                ::testing::ElementsAre("cpu/unroll-4", "cpu/unroll-4"))
        << "parts that are alike count once";

    const auto together = *attempt(three_parts()).value();
    EXPECT_EQ(together.candidate.summary, "The best of each part");
    EXPECT_THAT(together.retrieval.borrowed,
                ::testing::ElementsAre("`softmax` from #2", "`softmax2` from #2"));
    EXPECT_EQ(together.verdict.latency->microseconds, 200);
    EXPECT_THAT(together.updates, ::testing::IsEmpty());
}

TEST_F(LearningSearch, APartCanGoWithoutAStepThatTheOthersKeep) {
    by_hand(three_parts(), fmt::format("{}; unroll * 4", kUsual));
    by_hand(three_parts(), kUsual);
    const auto together = *attempt(three_parts()).value();
    EXPECT_THAT(together.candidate.schedule->text, ::testing::EndsWith("part sum\n  without unroll\n"));
    EXPECT_EQ(together.verdict.latency->microseconds, 200);
}

TEST_F(LearningSearch, StopsEarlyWithTheBestKernelAndSaysWhy) {
    auto result = attempt(three_parts());
    for (int turn = 0; result && turn < 40; ++turn) result = attempt(three_parts());
    ASSERT_FALSE(result);
    EXPECT_THAT(result.error(), ::testing::AnyOf(::testing::HasSubstr("nothing is likely"),
                                                 ::testing::HasSubstr("nothing left")));
    EXPECT_EQ(records.problem(three_parts().id).best()->verdict.latency->microseconds, 200);
}

TEST_F(LearningSearch, APersonsScheduleIsDistilledToWhatMattersAndDraftsTheSameWorkElsewhere) {
    records.edit([&] {
        auto seed = *records.memory().find("cpu/unroll-4");
        seed.recipe.reset();
        return seed;
    }());
    by_hand(three_parts(),
            fmt::format(
                "{}; unroll largest, largest2 4; prefetch *; prefetch largest; part sum; without prefetch",
                kUsual));
    const auto added = distil(three_parts()).added;
    ASSERT_EQ(added.size(), 1);
    EXPECT_EQ(added[0].recipe->steps, "unroll * 4\n");
    EXPECT_EQ(added[0].title, "For a small reduction, unroll by 4");
    EXPECT_THAT(added[0].text, ::testing::HasSubstr("2.00x as fast as the usual steps"));
    EXPECT_THAT(distil(three_parts()).added, ::testing::IsEmpty());

    const auto draft = *attempt(one_softmax()).value();
    EXPECT_EQ(draft.verdict.latency->microseconds, 50);
    EXPECT_THAT(mapped(draft.updates, &ValueUpdate::item), ::testing::Contains(added[0].id));
    EXPECT_THAT(mapped(draft.updates, &ValueUpdate::stage), ::testing::Each(Stage::Drafting));
}

TEST(TakingOut, ReachesEveryStepButVectors) {
    EXPECT_THAT(removals_from({"inline *; inline * costly; vectorise *; unroll * 2; unroll * columns 3"}),
                ::testing::ElementsAre("without inline", "without inline; inline *", "without unroll"));
}

TEST_F(LearningSearch, APoorScheduleThatHasMetNoRivalIsNoRecipe) {
    by_hand(three_parts(), "inline *; fuse *");
    const auto change = search.distil(records.problem(three_parts().id), {});
    EXPECT_THAT(change.added, ::testing::IsEmpty());
    EXPECT_THAT(change.updates, ::testing::IsEmpty());
}

TEST_F(LearningSearch, AWinnerThatMemoryHasNearlyAddsNoRecipe) {
    by_hand(one_softmax(), fmt::format("{}; unroll * 4", kUsual));
    const auto change = distil(one_softmax());
    EXPECT_THAT(change.added, ::testing::IsEmpty());
    ASSERT_EQ(change.updates.size(), 1);
    EXPECT_EQ(change.updates[0].update.item, "cpu/unroll-4");
}

TEST_F(LearningSearch, ADistilledRecipeThatNeverHelpsRetires) {
    const MemoryItem idle{
        .id = "recipe/idle", .targets = {"cpu"}, .title = "Idle", .recipe = Recipe{"prefetch *"}};
    MemoryChange change{.added = {idle}};
    for (int work = 0; work < 7; ++work)
        change.updates.push_back(
            {std::to_string(work), {idle.id, Stage::Refining, "cpu", 0, 1, true, Evidence{}}});
    records.store(change);
    for (const auto& item : records.memory().items()) {
        if (item.id != idle.id && item.recipe) records.steer(item.id, Steering::Retired);
    }
    by_hand(one_softmax(), kUsual);
    search.reconfigure(search.roles(), {.least_gain = 0, .traces = false});
    EXPECT_EQ(attempt(one_softmax()).value()->updates.at(0).item, idle.id);
    EXPECT_EQ(records.memory().find(idle.id)->steering, Steering::Retired);
}

}  // namespace
}  // namespace evokernel::testing
