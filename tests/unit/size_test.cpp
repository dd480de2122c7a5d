#include "core/compiler/ir/size.h"

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/varying.h"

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

TEST(Size, EqualQuotientsAreOneSymbol) {
    EXPECT_EQ(parsed("(n-1)/2+1"), parsed("(n+1)/2"));
    EXPECT_EQ(parsed("(((n+1)/2)+1)/2"), parsed("(n+3)/4"));
    EXPECT_EQ(parsed("(2*n+3)/4"), parsed("(n+1)/2"));
    EXPECT_EQ(parsed("(4*n+3)/2"), parsed("2*n+1"));
    EXPECT_EQ(parsed("8*((n-3)/2)").text(), "((n + 1) / 2) * 8 - 16");  // C++ would round n - 3 up at 2
    for (const auto* unsound : {"n/0", "n/m", "(n+1", "n+"}) EXPECT_THROW(parsed(unsound), Unsupported);
}

TEST(Size, AQuotientFollowsItsDividend) {
    EXPECT_EQ(parsed("n-3*(n/3)").lower_bound(), 0);
    EXPECT_EQ(parsed("n-3*(n/3)").upper_bound(), 2);
    Random random(1);
    const auto quotient = [&] {
        return fmt::format("(({}*n+{}*m-{})/{})", random.below(4), random.below(2), random.below(9),
                           1 + random.below(6));
    };
    for (int trial = 0; trial < 200; ++trial) {
        const auto formula =
            fmt::format("{}*m-({}-{})/{}", quotient(), quotient(), quotient(), 1 + random.below(4));
        const auto size = parsed(formula);
        const auto written = replace_all(size.text(), " ", "");
        const auto [low, high] = std::pair(size.lower_bound(), size.upper_bound());
        for (std::int64_t n = 1; n <= 100; ++n) {
            const Sizes sizes{{"n", n}, {"m", 2 + n % 6}};
            const auto value = evaluate_formula(formula, sizes);
            ASSERT_EQ(evaluate_formula(written, sizes), value) << formula << " as " << written;
            ASSERT_TRUE(low <= value && value <= high) << formula << " at " << n;
        }
    }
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
