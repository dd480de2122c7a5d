// Generated `cpu` kernels in narrow types, with this processor's instructions and without them.
#include <gmock/gmock.h>

#include "core/base/text.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

/// The spelled-out schedule, whose kernel must be right.
std::string checked_steps(const Problem& problem, std::string_view more = "") {
    const auto schedule = tuned_schedule(fmt::format("tensorise * dots\n{}", more));
    expect_right("cpu", problem, schedule);
    EXPECT_EQ(lab().fault(problem, "#define VECTOR_LANES 4\n" + source_for(problem, schedule)), "");
    return compiler_on("cpu", problem).outline_of(schedule).steps;
}

std::ptrdiff_t products_in_dots(const std::string& steps) {
    return std::ranges::count_if(split(steps, '\n'), [](auto line) { return contains(line, " dots"); });
}

TEST(CpuDots, TakeBFloat16InEveryLayoutWithAnEvenDepth) {
    const auto problem = lab().load(
        task_text("a, b, c, d: a @ b, c.T @ b, a @ d.T, a[:, 1:] @ b[1:]",
                  "torch.randn(23, 70), torch.randn(70, 75), torch.randn(70, 23), torch.randn(75, 70)"),
        {.target = "cpu", .dtype = DType::BFloat16});
    EXPECT_EQ(products_in_dots(checked_steps(problem)), 3);
    checked_steps(problem, "split * depth 17; pack * smaller");
}

TEST(CpuDots, TakeLayersWithPackedWeights) {
    const auto problem =
        lab().load(task_text("x: self.down(self.up(x).relu()), self.conv(x)", "torch.randn(2, 6, 9, 20)",
                             "self.up, self.down, self.conv = nn.Linear(20, 90), nn.Linear(90, 7), "
                             "nn.Conv2d(6, 70, 3, padding=1)"),
                   {.target = "cpu", .dtype = DType::BFloat16, .eval = true});
    const auto steps = checked_steps(problem, "prepack *; split * depth 4");
    EXPECT_EQ(products_in_dots(steps), 3);
    EXPECT_THAT(steps, ::testing::HasSubstr("prepack"));
}

TEST(CpuDots, TakeBytesHoweverTheirProductIsWritten) {
    const auto problem =
        lab().load(task_text("a, b, d: torch._int_mm(a[0], b) * 0.5, (a.int() @ d.T.int()).float()",
                             "*[torch.randint(-128, 128, s, dtype=torch.int8) for s in ((2, 19, 1100), "
                             "(1100, 72), (72, 1100))]"),
                   {.target = "cpu"});
    EXPECT_EQ(products_in_dots(checked_steps(problem)), 2);
}

TEST(CpuTypes, ShortRowsStayWithinTheirTensors) {
    for (const auto dtype : {DType::Float16, DType::BFloat16}) {
        checked_steps(
            lab().load(task_text("x, n: x.softmax(-1), x[:, :5] * n[:, 16:], (x * 9).to(torch.int8)",
                                 "torch.randn(3, 21), torch.randint(256, (3, 21), dtype=torch.uint8)"),
                       {.target = "cpu", .dtype = dtype}));
    }
}

}  // namespace
}  // namespace evokernel::testing
