#include "core/memory/context_values.h"

#include <gmock/gmock.h>

#include "core/base/random.h"
#include "core/memory/values.h"

namespace evokernel::testing {
namespace {

Situation situation(const std::string& kind, int work, const std::string& hardware = "one") {
    return {.kind = kind, .size = "small", .hardware = hardware, .work = std::to_string(work)};
}

ValueUpdate earned(const std::string& item, const Situation& where, double reward, Effects effects = {}) {
    return {item, Stage::Refining, "cpu", reward, 1, true, Evidence{where, std::move(effects), reward > 0}};
}

TEST(ContextValues, BackOffFromTheWorkToItsKindToAnywhere) {
    ContextValues values;
    const auto at = [&](const Situation& where) { return values.of("item", Stage::Refining, where, {}); };
    const auto at_first = at(situation("reduction", 100));
    for (int work = 0; work < 20; ++work) {
        values.learn(earned("item", situation("reduction", work), 0.4));
        values.learn(earned("item", situation("product", 50 + work), -0.2));
    }
    values.learn(earned("item", situation("reduction", 99), -0.3));
    EXPECT_LT(at(situation("reduction", 99)).q, 0);
    EXPECT_GT(at(situation("reduction", 100)).q, 0.2);
    EXPECT_LT(at(situation("product", 100)).q, -0.05);
    EXPECT_GT(at(situation("scan", 100)).q, at(situation("product", 100)).q);
    EXPECT_LT(at(situation("scan", 100)).q, at(situation("reduction", 100)).q);
    EXPECT_LT(at(situation("reduction", 99)).uncertainty, at(situation("reduction", 100)).uncertainty * 0.6);
    EXPECT_EQ(at_first.q, 0);
    EXPECT_EQ(values.overall("item", Stage::Refining).visits, 41);
    EXPECT_EQ(values.overall("item", Stage::Drafting).visits, 0);
}

TEST(ContextValues, ANewItemIsWorthWhatItsStepsHaveBeen) {
    ContextValues values;
    for (int work = 0; work < 10; ++work)
        values.learn(earned("old", situation("reduction", work), 0.3, {{"unroll * 4", 1}}));
    EXPECT_GT(values.of("new", Stage::Refining, situation("reduction", 99), {{"unroll * 4", 1}}).q, 0.15);
    EXPECT_LT(values.of("undo", Stage::Refining, situation("reduction", 99), {{"unroll * 4", -1}}).q, -0.15);
}

TEST(ContextValues, OtherHardwareIsAPriorThatIsSoonOverruled) {
    ContextValues values;
    for (int work = 0; work < 50; ++work)
        values.learn(earned("item", situation("map", work), work % 2 == 0 ? 0.1 : 0.4));
    const auto elsewhere = [&] {
        return values.of("item", Stage::Refining, situation("map", 999, "two"), {}).q;
    };
    EXPECT_GT(elsewhere(), 0.1);
    for (int work = 0; work < 6; ++work) values.learn(earned("item", situation("map", work, "two"), -0.3));
    EXPECT_LT(elsewhere(), 0);
    EXPECT_GT(values.of("item", Stage::Refining, situation("map", 999), {}).q, 0.1);
}

TEST(ContextValues, NoWinEverLowersAValue) {
    ContextValues values;
    Random random(1);
    for (int turn = 0; turn < 500; ++turn) {
        const auto item = std::to_string(random.below(4));
        const auto where = situation(random.chance(0.5) ? "map" : "scan", static_cast<int>(random.below(6)));
        const Effects effects{{"launches", random.uniform() - 0.5}, {"keep *", random.chance(0.5) ? 1 : -1}};
        const double reward = (random.uniform() - 0.4) * (random.chance(0.2) ? 10 : 0.3);
        const auto both = [&] {
            return std::pair(values.of(item, Stage::Refining, where, effects).q,
                             values.overall(item, Stage::Refining).q);
        };
        const auto before = both();
        values.learn(earned(item, where, reward, effects));
        if (reward <= 0) continue;
        ASSERT_GT(both().first, before.first) << turn;
        ASSERT_GT(both().second, before.second) << turn;
    }
}

TEST(ContextValues, AreThoseOfTheMomentThatIsAskedFor) {
    Values values([](const std::string&) { return std::vector{earned("item", situation("map", 0), 0.1)}; });
    for (int work = 1; work < 6; ++work) {
        values.apply(earned("item", situation("map", work), 0.1));
        values.apply({"item", Stage::Refining, "cpu", 1, 0.5});
    }
    for (const std::size_t updates : {10, 4, 9, 0, 10, 1}) {
        const Values::Past past{&values, updates};
        EXPECT_EQ(past.in_context("cpu").overall("item", Stage::Refining).visits, (updates + 1) / 2);
        EXPECT_EQ(past.by_paper("item", Stage::Refining, "cpu").visits, updates / 2);
    }
}

}  // namespace
}  // namespace evokernel::testing
