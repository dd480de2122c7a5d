#include <gmock/gmock.h>

#include <regex>

#include "core/domain/varying.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const Schedule kBest = tuned_schedule("keep *; shift *");

/// The best kernel, which must be right.
std::string checked_source(const std::string& task, TaskOptions options = {}) {
    options.target = "ascend-emu";
    const auto problem = lab().load(task, options);
    auto source = source_for(problem, kBest);
    EXPECT_EQ(lab().fault(problem, source), "") << task;
    return source;
}

TEST(AscendGenerator, JoinsNestsIntoOneLaunch) {
    const auto launches_in = [](const std::string& source) {
        return split(replace_all(source, "<<<", "\1"), '\1').size() - 1;
    };
    const auto joined = tuned_schedule("keep *; join *");
    const auto expect_one = [&](const std::string& forward, const std::string& kind,
                                const TaskOptions& options) {
        const auto problem = lab().load(
            "n = 70\n" + task_text(forward, "torch.randn(n, 96)", "self.linear = nn.Linear(96, 48)"),
            options);
        const auto source = source_for(problem, joined);
        EXPECT_GT(launches_in(source_for(problem, kBest)), 1) << forward;
        EXPECT_EQ(launches_in(source), 1) << forward;
        EXPECT_THAT(source, HasSubstr(kind)) << forward;
        const auto verdict = lab().verify(problem, source);
        EXPECT_TRUE(verdict.feasible()) << forward << verdict.feedback();
        EXPECT_THAT(verdict.findings, ::testing::IsEmpty()) << forward;
    };
    expect_one("x: x.softmax(1).softmax(0)", "MIX_AIV_1_0", {.target = "ascend-emu"});
    expect_one("x: x[x.argmax(0)].softmax(0)", "forget_cached_numbers();", {.target = "ascend-emu"});
    expect_one("x: self.linear(x.softmax(1)).softmax(0)", "MIX_AIC_1_2",
               {.target = "ascend-emu", .varying = {{"n", {3, 300}}}});
}

TEST(AscendGenerator, NormalisesLongRowsOneByOneWhereTheirTensorOverflowsL2) {
    const auto nests_with = [](int rows) {
        const auto task =
            task_text("x: F.layer_norm(x, x.shape[1:])", fmt::format("torch.randn({}, 1 << 17)", rows));
        const auto problem =
            lab().oracle.outline({"norm", task}, {.target = "ascend-emu", .fit = Fit::None}, true);
        return split(replace_all(source_for(problem, kBest), "<<<", "\1"), '\1').size() - 1;
    };
    EXPECT_EQ(nests_with(256), 1);
    EXPECT_GT(nests_with(8), 1);
}

TEST(AscendGenerator, TakesEveryType) {
    const auto task = task_text(
        "x, keep, n: self.linear(x), self.linear(x * 2).softmax(-1), x * keep + n, x > 0, x.T.contiguous(), "
        "x[:, ::3] + 1, x.flip(1), x.argmax(1), x.cumsum(1), (n * 2).int(), F.pad(x, (1, 2))",
        "torch.randn(39, 70), torch.rand(39, 1) > 0.5, torch.randint(9, (70,))",
        "self.linear = nn.Linear(70, 24)");
    for (const auto dtype : {DType::Float16, DType::BFloat16})
        expect_agreement(task, {"ascend-emu"}, {.dtype = dtype}, {kBest});
}

TEST(AscendGenerator, FollowsSizesThatVary) {
    TaskOptions options{.target = "ascend-emu", .dtype = DType::BFloat16};
    add_varying("tokens=1,7,300", options.varying);
    const auto task = task_text("x, r: x + r, self.norm(x + r), self.linear(x).relu(), x.sum(0), x.T @ r",
                                "torch.randn(tokens, 200), torch.randn(tokens, 200)",
                                "self.norm, self.linear = nn.RMSNorm(200), nn.Linear(200, 40)");
    const auto problem = lab().load("tokens = 300\n" + task, options);
    const auto verdict = lab().verify(problem, source_for(problem, kBest));
    EXPECT_EQ(verdict.outcome(), Outcome::Feasible) << verdict.feedback();
    EXPECT_THAT(verdict.warnings, ::testing::IsEmpty());
}

TEST(AscendGenerator, NeedsNoScalarLoopForCommonShapes) {
    EXPECT_THAT(checked_source(task_text("x, i: x.softmax(-1), x.softmax(1), x.permute(2, 0, "
                                         "1).contiguous(), F.max_pool2d(x, 3, 2, 1), x.cumsum(2), "
                                         "x.flip(2) * 2, x[i], x[:, :, i], x.argmax(1)",
                                         "torch.randn(40, 50, 77), torch.randint(40, (90,))")),
                Not(HasSubstr("SetValue")));
}

TEST(AscendGenerator, ReducesRowsOfEveryLength) {
    checked_source(task_text(
        "a, b, c, d: [(F.layer_norm(x, x.shape[1:]), x.amax(1), x.sum(0)) for x in (a, b, c, d)]",
        "torch.randn(999, 5), torch.randn(200, 512), torch.randn(50, 4100), torch.randn(3, 20011)"));
}

TEST(AscendGenerator, WorksInTheTilesOfItsQueues) {
    EXPECT_THAT(checked_source(task_text("x: F.silu(x).log_softmax(-1)", "4 * torch.randn(96, 1024)")),
                Not(HasSubstr("Tile tile0")));
}

TEST(AscendGenerator, KeepsGeluWithinItsBound) {
    const auto load = [](std::string_view forward) {
        return lab().load(task_text(forward, "torch.linspace(-12, 12, 1 << 14)"), {.target = "ascend-emu"});
    };
    // PyTorch's own float32 GELU is further off than this on some processors.
    const auto verdict =
        lab().verifier.verify(load("x: F.gelu(x.double()).float()"),
                              NativeFile{source_for(load("x: F.gelu(x)"), kBest)}, {Check::Paper, 6e-7}, {});
    EXPECT_EQ(verdict.outcome(), Outcome::Feasible) << verdict.feedback();
}

TEST(AscendGenerator, GivesABatchNormsLastPassEveryCore) {
    const auto source = checked_source(
        task_text("x: self.norm(x)", "torch.randn(4, 48, 48, 48)", "self.norm = nn.BatchNorm2d(48)"));
    EXPECT_THAT(source, HasSubstr("normalised_nest<<<normalised_nest_sizes::blocks(),"));
}

TEST(AscendGenerator, PutsProductsAndConvolutionsOnTheCube) {
    const auto source = checked_source(
        task_text("x: self.linear(x[0, 0]), self.plain(x).relu(), self.strided(x), self.up(x), x.mT @ x",
                  "torch.randn(2, 8, 30, 37)",
                  "self.linear, self.plain, self.strided, self.up = nn.Linear(37, 300), nn.Conv2d(8, 20, 3, "
                  "padding=1), "
                  "nn.Conv2d(8, 12, 3, 2, groups=2), nn.ConvTranspose2d(8, 6, 3, 2)"));
    EXPECT_THAT(source, HasSubstr("product.SetBias("));
    EXPECT_THAT(source, HasSubstr("later taps add to the first"));
}

TEST(AscendGenerator, KeepsABiasWithinItsTable) {
    const auto source = checked_source(
        task_text("x: self.linear(x)", "torch.randn(64, 256)", "self.linear = nn.Linear(256, 11008)"));
    std::smatch blocking;
    ASSERT_TRUE(
        std::regex_search(source, blocking, std::regex(R"(kBlocking\{kRows, kColumns, \d+, (\d+), )")));
    EXPECT_LE(std::stoi(blocking[1]), 256);
}

TEST(AscendGenerator, DraftsALargeConvolutionWithoutScalarProducts) {
    const auto problem = lab().load(
        task_text("x: self.conv(x)", "torch.randn(2, 32, 48, 48)", "self.conv = nn.Conv2d(32, 32, 3)"),
        {.target = "ascend-emu"});
    const auto draft = source_for(problem, {});
    EXPECT_THAT(draft, HasSubstr("IterateAll"));
    EXPECT_EQ(lab().fault(problem, draft), "");
}

}  // namespace
}  // namespace evokernel::testing
