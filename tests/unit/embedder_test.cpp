#include <gmock/gmock.h>

#include <cmath>

#include "core/base/random.h"
#include "core/memory/retrieval.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

/// A model that knows two topics, each by two words.
class Embedding : public ::testing::Test {
protected:
    Vector vector_of(const std::string& text) const {
        Vector vector{contains(text, "ragged") || contains(text, "uneven") ? 1.0F : 0,
                      contains(text, "idle") || contains(text, "unused") ? 1.0F : 0, 0.1F};
        if (is_retrained) std::ranges::reverse(vector);
        return vector;
    }

    void open() {
        const auto embed = [this](const std::vector<std::string>& texts) {
            ++calls;
            auto vectors = fault(texts);
            for (const auto& text : texts) {
                items_embedded += text.starts_with("item: ") ? 1 : 0;
                if (vectors.size() < texts.size()) vectors.push_back(vector_of(text));
            }
            return vectors;
        };
        memory.emplace(
            [=, this](const auto&) {
                return Embedder{.name = name, .embed = embed, .item_prefix = "item: "};
            },
            EmbedderObserver{.notice = [this](auto text) { notices.emplace_back(text); }});
        for (const auto* text : {"Keep no core idle.", "Pad a ragged tail.", "Fuse the operators."})
            memory->add({.id = text, .targets = {"cpu"}, .text = text});
    }

    Retrieval ask(std::string text) {
        Random random(1);
        return retrieve(*memory, memory->now(),
                        {.target = "cpu", .quotas = {{{ItemKind::Practice}, 1}}, .text = std::move(text)}, {},
                        random);
    }
    std::string best(std::string text) { return ask(std::move(text)).pool.front().item; }

    void SetUp() override { open(); }

    std::string name = fmt::format("model-{}", secret_seed());  // the cache outlives a test
    std::function<std::vector<Vector>(const std::vector<std::string>&)> fault = [](const auto&) {
        return std::vector<Vector>{};
    };
    bool is_retrained = false;
    int calls = 0;
    int items_embedded = 0;
    std::vector<std::string> notices;
    std::optional<Memory> memory;
};

TEST_F(Embedding, FindsAParaphraseAndNamesTheModel) {
    EXPECT_EQ(best("the size is uneven"), "Pad a ragged tail.");
    EXPECT_THAT(ask("uneven").query, EndsWith("Embedder: " + name));
}

TEST_F(Embedding, HearsTheEndOfALongText) {
    const auto pool = ask(join(std::vector<std::string>(3000, "filler"), " ") + "\n\nuneven").pool;
    const auto similarity = [&](const char* item) {
        return std::ranges::find(pool, item, &PoolEntry::item)->similarity;
    };
    EXPECT_GT(similarity("Pad a ragged tail."), similarity("Keep no core idle."));
}

TEST_F(Embedding, IsNeverStartedWithoutText) {
    ask("");
    memory->near_duplicate({.kind = ItemKind::Experience, .text = "idle"});
    EXPECT_EQ(calls, 0);
}

TEST_F(Embedding, EmbedsAnItemOnceUntilTheModelChanges) {
    ask("uneven");
    open();
    ask("unused");
    EXPECT_EQ(items_embedded, 3);
    is_retrained = true;
    open();
    EXPECT_EQ(best("uneven"), "Pad a ragged tail.");
    EXPECT_EQ(items_embedded, 6);
}

TEST_F(Embedding, ASearchOfManyNewItemsEmbedsTheLikeliestAndLeavesTheRest) {
    for (int i = 0; i < 1000; ++i) {
        memory->add(
            {.id = std::to_string(i),
             .targets = {"cpu"},
             .text = fmt::format("{} {} {}", i, i == 999 ? "ragged" : "idle", std::string(1500, '.'))});
    }
    EXPECT_THAT(best("ragged 999"), "999");
    EXPECT_LT(items_embedded, 50);
    EXPECT_THAT(notices, ElementsAre(HasSubstr("by their words alone")));
    while (memory->embed_some()) continue;
    EXPECT_EQ(items_embedded, 1003);
}

TEST_F(Embedding, FallsBackToWordsAndSaysSoOnce) {
    const std::vector<std::pair<decltype(fault), std::string>> faults{
        {[](const auto&) -> std::vector<Vector> { throw EnvironmentError("no network"); }, "no network"},
        {[](const auto& texts) { return std::vector<Vector>(texts.size(), {1, NAN, 1}); }, "no direction"},
        {[](const auto& texts) { return std::vector<Vector>(texts.size() + 1, {1, 0, 1}); },
         "2 vectors for 1 texts"}};
    for (const auto& [each, message] : faults) {
        fault = each;
        notices.clear();
        open();
        EXPECT_EQ(best("fusing"), "Fuse the operators.");
        EXPECT_THAT(ask("tail").query, EndsWith("Embedder: none"));
        EXPECT_THAT(notices, ElementsAre(HasSubstr(message)));
    }
}

TEST_F(Embedding, GoesOnAfterItWasCancelled) {
    const auto sound = std::exchange(fault, [](const auto&) -> std::vector<Vector> { throw Cancelled(); });
    EXPECT_THROW(ask("uneven"), Cancelled);
    fault = sound;
    EXPECT_EQ(best("uneven"), "Pad a ragged tail.");
}

}  // namespace
}  // namespace evokernel::testing
