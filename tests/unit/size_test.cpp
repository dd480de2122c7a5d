#include "core/compiler/ir/size.h"

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/compiler/ir/unsupported.h"

namespace evokernel::compiler {
namespace {

Size parsed(std::string_view formula) {
    return Size::parse(formula, {{"n", {"n", 1, 100}}, {"m", {"m", 2, 7}}});
}

TEST(Size, ReadsAndWritesFormulas) {
    EXPECT_EQ(parsed("2*n*n+3*m-1").text(), "m * 3 + n * n * 2 - 1");
    EXPECT_EQ(fmt::format("x / {} / {}", parsed("4*n"), parsed("n")), "x / (n * 4) / n");
    EXPECT_EQ(parsed("n-n+5").fixed(), 5);
    EXPECT_THROW(parsed("n").fixed(), Unsupported);
    EXPECT_THROW(parsed("k"), Unsupported);
}

TEST(Size, DividesOnlyWhatDividesAtEverySize) {
    EXPECT_NE(parsed("n") % 4, 0);  // though 4 divides the greatest
    EXPECT_EQ(parsed("8*n+4") / 4, parsed("2*n+1"));
    EXPECT_EQ(parsed("n-m").lower_bound(), -6);
    EXPECT_EQ(parsed("n-m").upper_bound(), 98);
}

TEST(Size, DivisionUndoesMultiplication) {
    Random random(1);
    const auto draw = [&] {
        return parsed(fmt::format("{}*n*m+{}*n+{}*m+{}", random.below(3), random.below(3), random.below(3),
                                  1 + random.below(9)));
    };
    for (int trial = 0; trial < 200; ++trial) {
        const auto a = draw();
        const auto b = draw();
        EXPECT_EQ(a * b / b, a) << a.text() << " and " << b.text();
        EXPECT_EQ((a * b).largest(), a.largest() * b.largest());
    }
}

}  // namespace
}  // namespace evokernel::compiler
