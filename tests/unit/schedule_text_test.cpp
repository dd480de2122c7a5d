#include <gmock/gmock.h>

#include "core/base/paths.h"
#include "core/compiler/schedule/step.h"
#include "tests/support/environment.h"

namespace evokernel::compiler {
namespace {

using ::testing::HasSubstr;

std::string tidied(std::string_view text) { return text_of(read_steps(text)); }

std::string mistake_in(std::string_view text) {
    return evokernel::testing::message_of<Unsupported>([&] { read_steps(text); });
}

TEST(ScheduleText, IsReadHoweverItIsTyped) {
    const auto* tidy = "fuse a, b\n\npart softmax\n  vectorise a\n  split a i0 4\n";
    EXPECT_EQ(tidied(tidy), tidy);
    EXPECT_EQ(tidied("\r\n# mine\r\nFuse A,b\r\npart Softmax:\r\n\tvectorize a ;split  a I0 4 # or 8\r\n"),
              tidy);
}

TEST(ScheduleText, NamesTheLineAndTheNearestWord) {
    EXPECT_EQ(mistake_in("fuse *\n\nvectorsie a"),
              "line 3, `vectorsie a`: there is no step `vectorsie`. The nearest is `vectorise`");
    EXPECT_THAT(mistake_in("split a colums 4"),
                HasSubstr("`colums` means nothing here, and the nearest word is `columns`"));
    EXPECT_THAT(mistake_in("tile a term"), HasSubstr("the nearest word is `terms`"));
    EXPECT_THAT(mistake_in("fuse a b"), HasSubstr("with commas between stages"));
    EXPECT_THAT(mistake_in("bind"), HasSubstr("needs the name of a stage"));
    EXPECT_THAT(mistake_in("part a\ninline *"), HasSubstr("line 2"));
    for (const auto* number : {"0", "-4", "4.5", "99999999999999999999"})
        EXPECT_THAT(mistake_in(fmt::format("unroll a {}", number)),
                    HasSubstr("It is written `unroll STAGES N`"));
}

TEST(ScheduleText, HasEveryStepInTheManual) {
    const auto manual =
        read_file(fs::canonical(paths::shared("resources")).parent_path() / "docs/schedules.md");
    for (const auto& word : all_words()) EXPECT_THAT(manual, HasSubstr(fmt::format("\n| `{} ", word.name)));
}

TEST(ScheduleText, LetsALaterStepReplaceAnEarlier) {
    EXPECT_EQ(with_steps("unroll * 2; unroll * rows 4; bind * 8", "unroll * 4; bind *"),
              "unroll * rows 4\nbind * 8\nunroll * 4\n");
    EXPECT_EQ(with_steps("part a\nbypass x; keep x", "without bypass; prefetch *"),
              "part a\n  keep x\n\npart *\nprefetch *\n");
    EXPECT_EQ(tidied("slice a i0 2; slice a i0 2"), "slice a i0 2\nslice a i0 2\n");
}

TEST(ScheduleText, LosesItsSizesAndNamesForAnotherTask) {
    EXPECT_EQ(generalised("inline mul into sum; stream a, b 64; inline padded*\npart p\ntile a i0; split a "
                          "i0 7; unroll a 4; bind a 3"),
              "inline *\nstream *\ninline padded*\nunroll * 4\nbind *\n");
}

TEST(ScheduleText, APartGoesWithoutAStepUntilItIsGivenOneAgain) {
    const auto reaching = [](const std::string& schedule, const std::string& part) {
        // Through its own text, which must say the same.
        return compiler::text_of(
            compiler::steps_reaching(compiler::text_of(compiler::read_steps(schedule)), part));
    };
    const std::string spared = "fuse *; bind *; unroll * 2; part a; without bind; without unroll; unroll * 4";
    EXPECT_EQ(reaching(spared, "a"), "fuse *\nunroll * 4\n");
    EXPECT_EQ(reaching(spared, "b"), "fuse *\nbind *\nunroll * 2\n");
    EXPECT_EQ(reaching(compiler::with_steps(spared, "bind *"), "a"), "fuse *\nbind *\nunroll * 4\n");
    EXPECT_EQ(compiler::confined("fuse *; bind *; keep *", "b", spared), "part b\nkeep *\n");
}

}  // namespace
}  // namespace evokernel::compiler
