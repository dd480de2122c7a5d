#include "core/generate/tunables.h"

#include <gmock/gmock.h>

#include <deque>

#include "core/generate/builtin.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> summaries(std::string_view source, std::uint64_t seed = 0) {
    std::vector<std::string> all;
    for (const auto& tuning : tunings_of(NativeFile{std::string(source)}, seed))
        all.push_back(tuning.summary);
    return all;
}

TEST(Tunables, NeighbouringValuesComeFirst) {
    const auto* source = "constexpr int kTile = 2;  // tune: 1, 2, 4, 8\r\n#define DEPTH 1 // tune: 1,2\n";
    EXPECT_THAT(summaries(source), ElementsAre("kTile from 2 to 1", "kTile from 2 to 4", "DEPTH from 1 to 2",
                                               "kTile from 2 to 8"));
    EXPECT_EQ(summaries(source, 1).front(), "DEPTH from 1 to 2");
}

TEST(Tunables, OnlyTheValueChanges) {
    EXPECT_EQ(
        tunings_of(NativeFile{"a\nconst bool k2{true};  // tune: true, false\nb"}, 0).at(0).source.text(),
        "a\nconst bool k2{false};  // tune: true, false\nb");
}

TEST(Tunables, OtherCommentsAreLeftAlone) {
    EXPECT_THAT(
        summaries("// int k = 1;  // tune: 1, 2\nint j = 1;  // we could tune: this\nint i = 1;  // tune:\n"),
        IsEmpty());
}

TEST(Tunables, TheGeneratorTriesEachValueOnceAndStops) {
    const Problem problem{.target = "cpu"};
    const MemoryItem item{.id = "tune", .recipe = Recipe{.tunes_constants = true}};
    std::deque<Attempt> attempts{{.candidate = {Source::from_text("int k = 2;  // tune: 1, 2, 3\n")}}};
    Context context{problem, {&attempts.front()}, &attempts.front(), {&item}};
    BuiltinGenerator generator;
    for (const auto* expected : {"k from 2 to 1", "k from 2 to 3"}) {
        EXPECT_EQ(generator.objection(context, item), std::nullopt);
        const auto proposal = generator.generate(context).value();
        EXPECT_EQ(proposal.candidate.summary, expected);
        EXPECT_TRUE(proposal.used.contains("tune"));
        context.history.push_back(&attempts.emplace_back(Attempt{.candidate = proposal.candidate}));
    }
    EXPECT_NE(generator.objection(context, item), std::nullopt);
    EXPECT_FALSE(generator.generate(context));
}

}  // namespace
}  // namespace evokernel::testing
