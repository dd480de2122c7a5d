#include <gmock/gmock.h>

#include <set>

#include "core/compiler/schedule/step.h"
#include "core/memory/retrieval.h"
#include "core/memory/seed_memory.h"
#include "core/service/explanation.h"

namespace evokernel {
namespace {

using ::testing::ElementsAre;

class Retrieving : public ::testing::Test {
protected:
    /// Items "0" to "7", each less like the query than the one before.
    Retrieving() {
        std::vector<std::string> tags{"softmax"};
        for (const auto* other : {"one", "two", "three", "four", "five", "six", "seven", "eight"}) {
            memory.add({.id = std::to_string(tags.size() - 1), .targets = {"cpu"}, .tags = tags});
            tags.emplace_back(other);
        }
    }

    void set_value(const std::string& item, double q) { memory.apply({item, Stage::Refining, "cpu", q, 1}); }

    std::vector<std::string> chosen(const Memory::Moment& moment) {
        last = retrieve(memory, moment, query, policy, random);
        std::vector<std::string> items;
        for (const auto& entry : last.pool) {
            if (entry.chosen) items.push_back(entry.item);
        }
        return items;
    }
    std::vector<std::string> chosen() { return chosen(memory.now()); }
    std::string reason(const std::string& item) {
        return reason_of(*std::ranges::find(last.pool, item, &PoolEntry::item));
    }

    Memory memory;
    Query query{{"softmax"}, Stage::Refining, "cpu", {{{ItemKind::Practice}, 2}}, [](const MemoryItem&) {
                    return std::nullopt;
                }};
    Policy policy{.lambda = 2, .strategy = Strategy::Paper};
    Random random{1};
    Retrieval last;
};

TEST_F(Retrieving, SimilarityMakesThePoolAndValueChooses) {
    set_value("3", 0.9);
    set_value("2", 0.5);
    set_value("4", 5);
    EXPECT_THAT(chosen(), ElementsAre("3", "2"));
    EXPECT_EQ(reason("4"), "not among the 4 most similar");
    policy.strategy = Strategy::Similarity;
    EXPECT_THAT(chosen(), ElementsAre("0", "1"));
}

TEST_F(Retrieving, ItemsThatCannotApplyLeaveBeforeTheCut) {
    set_value("4", 5);
    query.objection = [](const MemoryItem& item) {
        return item.id == "0" ? std::optional("it cannot") : std::nullopt;
    };
    EXPECT_THAT(chosen(), ElementsAre("4", "1"));
    EXPECT_EQ(reason("0"), "it cannot");
}

TEST_F(Retrieving, PinsAndBansOverruleValues) {
    set_value("0", 1);
    set_value("7", -1);
    const auto before = memory.now();
    memory.steer("0", {Steering::Banned});
    memory.steer("7", {Steering::Pinned});
    EXPECT_THAT(chosen(before), ElementsAre("7", "1"));
    EXPECT_EQ(reason("0"), "banned");
}

TEST_F(Retrieving, SeesMemoryAsItStoodAtTheMoment) {
    const auto before = memory.now();
    set_value("3", 1);
    memory.add({.id = "new", .targets = {"cpu"}, .tags = {"softmax"}});
    EXPECT_THAT(chosen(before), ElementsAre("0", "1"));
    EXPECT_EQ(last.pool.size(), 8);
}

TEST_F(Retrieving, EachSlotExploresWithChanceEpsilon) {
    policy.epsilon = 0.3;
    int explored = 0;
    for (int draw = 0; draw < 1000; ++draw) {
        chosen();
        explored +=
            static_cast<int>(std::ranges::count(last.pool, Admission::Explored, &PoolEntry::admission));
    }
    EXPECT_NEAR(explored, 600, 60);
}

TEST_F(Retrieving, AnItemThatIsNotAdmittedIsNotEvenListed) {
    memory.steer("0", {Steering::Pinned});
    query.admits = [](const MemoryItem& item) { return item.id != "0"; };
    EXPECT_THAT(chosen(), ElementsAre("1", "2"));
    EXPECT_EQ(std::ranges::count(last.pool, "0", &PoolEntry::item), 0);
}

TEST_F(Retrieving, MatchesProseByItsWordsWhateverItsPunctuation) {
    memory.add({.id = "tail", .targets = {"cpu"}, .text = "Use DataCopyPad for ragged tails."});
    memory.add({.id = "chinese", .targets = {"cpu"}, .text = "搬运数据时必须对齐"});
    query.tags.clear();
    query.text = "\"padding\" AND (a tail* NEAR: -x ' \xff";
    EXPECT_EQ(chosen().front(), "tail");
    EXPECT_THAT(last.query, ::testing::EndsWith("Embedder: none"));
    query.text = "如何对齐";
    EXPECT_EQ(chosen().front(), "chinese");
}

TEST_F(Retrieving, FindsAnItemByTheTagsThatWereMergedIntoIt) {
    query.tags = {"matmul"};
    EXPECT_NE(chosen().front(), "5");
    const auto before = memory.now();
    memory.merge("5", {.tags = {"matmul"}});
    EXPECT_NE(chosen(before).front(), "5");
    EXPECT_EQ(chosen().front(), "5");
}

TEST(Values, MoveTowardTheRewardAndAreKeptApart) {
    Values values;
    values.apply({"a", Stage::Refining, "ascend-emu", 1, 0.2});
    values.apply({"a", Stage::Refining, "ascend-emu", -1, 0.2});
    EXPECT_DOUBLE_EQ(values.of("a", Stage::Refining, "ascend-emu").q, -0.04);
    EXPECT_EQ(values.of("a", Stage::Refining, "ascend-emu").visits, 2);
    EXPECT_EQ(values.of("a", Stage::Drafting, "ascend-emu").q, 0);
    EXPECT_EQ(values.of("a", Stage::Refining, "cpu").q, 0);
    EXPECT_DOUBLE_EQ(values.of("a", Stage::Refining, "ascend").q, -0.04);
}

TEST(RewardScale, UsesTheFiguresFromBeforeAFloorAndAClip) {
    RewardScale scale;
    EXPECT_EQ(scale.normalise(0.7, {}).normalised, 0.7);
    scale.observe(0);
    scale.observe(0);
    EXPECT_DOUBLE_EQ(scale.normalise(0.05, {}).normalised, 0.5);
    EXPECT_EQ(scale.normalise(-1, {}).normalised, -3);
    scale.observe(1);
    scale.observe(1);
    EXPECT_DOUBLE_EQ(scale.normalise(1, {}).normalised, 1);
}

TEST(SeedMemory, EveryRecipeNeedsOnlyTraitsAndStepsThatExist) {
    const std::set<std::string> traits{"pointwise", "reduction",      "matmul", "scan",
                                       "lookup",    "transcendental", "large",  "weights"};
    for (const auto& item : read_seed_memory()) {
        for (const auto& need : item.recipe.value_or(Recipe{}).needs)
            EXPECT_TRUE(traits.contains(need) ||
                        std::ranges::count(compiler::all_words(), need, &compiler::Word::name) > 0)
                << item.id;
    }
}

}  // namespace
}  // namespace evokernel
