#include <gmock/gmock.h>

#include "core/base/random.h"
#include "core/compiler/ir/unsupported.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

std::int64_t workspace_bytes(const std::string& source) {
    std::int64_t scratch = 0;
    const auto returned_after = [&](std::size_t at) {
        return std::stol(source.substr(source.find("return", at) + 6));
    };
    for (auto at = source.find("size_t scratch_of_"); at != std::string::npos;
         at = source.find("size_t scratch_of_", at + 1))
        scratch = std::max(scratch, returned_after(at));
    return returned_after(source.find("workspace_bytes")) + scratch;
}

/// A chain of views and operators on a [4, 6, 10] tensor, which keeps three axes.
std::string random_chain(Random& random) {
    constexpr std::array kLinks{"t.transpose(0, 2)",
                                "t.permute(1, 2, 0)",
                                "t.flip(1)",
                                "t[:, ::2]",
                                "t[..., -3:]",
                                "t.reshape(1, -1, t.shape[0])",
                                "t.flatten(0, 1).unsqueeze(1)",
                                "t.tanh()",
                                "t * t.mean(1, True)",
                                "t - t.amax(-1, True)",
                                "t.softmax(0)",
                                "t.sum(2, True)",
                                "t + t[:1]",
                                "torch.cat([t, t * 2], 2)",
                                "t[:, :1].expand(-1, 3, -1) * 0.5",
                                "(t @ t.mT).tanh()",
                                "t.contiguous() + 1",
                                "t * t.flip(0, 2)",
                                "t.repeat(1, 2, 1)",
                                "t.cumsum(1)",
                                "F.pad(t, (1, 2, 0, 1))",
                                "F.max_pool1d(t, 3, 2, 1)",
                                "F.avg_pool2d(t, 3, 1, 1)",
                                "F.conv1d(t, t[:1].expand(5, -1, -1)[..., :2], padding=1).tanh()",
                                "t[:, torch.arange(3) % t.shape[1]]"};
    std::string chain = "x";
    for (int link = 0; link < 6; ++link)
        chain = fmt::format("(lambda t: {})({})", kLinks.at(random.below(kLinks.size())), chain);
    return chain;
}

TEST(Lowering, RandomGraphs) {
    const char* more = std::getenv("EVOKERNEL_RANDOM_GRAPHS");
    for (std::uint64_t seed = 0; seed < (more != nullptr ? std::stoul(more) : 3); ++seed) {
        Random random(seed);
        std::vector<std::string> chains(6);
        for (auto& chain : chains) chain = random_chain(random);
        expect_agreement(task_text("x: " + join(chains, ", "), "torch.randn(4, 6, 10).tanh()"));
    }
}

TEST(Kernels, AreRightAtEveryVectorWidth) {
    const auto problem = lab().load(task_text("x: F.gelu(self.linear(x)).softmax(-1), x.abs().log().sum(0)",
                                              "torch.randn(19, 45)", "self.linear = nn.Linear(45, 77)"));
    for (const int lanes : {4, 16})
        EXPECT_EQ(lab().fault(problem, fmt::format("#define VECTOR_LANES {}\n{}", lanes,
                                                   source_for(problem, tuned_schedule()))),
                  "")
            << lanes;
}

TEST(Kernels, PassSpecialValuesThrough) {
    expect_agreement(
        task_text("x, s: [f(x + s) for f in (torch.exp, torch.log, torch.tanh, torch.erf, torch.relu, "
                  "torch.sqrt, torch.floor)], (x + s).amax(1)",
                  "torch.rand(4, 16), torch.tensor([[0], [float('inf')], [float('-inf')], [float('nan')]])"));
}

TEST(Fusion, KeepsThePartsOfAConcatenationApart) {
    expect_agreement(
        task_text("x: (lambda s: torch.cat([s, s * 2], 1))(x.sum(1, True).tanh())", "torch.randn(50, 40)"));
}

TEST(Fusion, RoundsAValueAsItRoundedItsExtreme) {
    expect_agreement(task_text("x, y: (x * y + 0.1).argmax(1), (x * 3333.3).softmax(1)",
                               "torch.randn(9, 13), torch.randn(13)"),
                     {"cpu"}, {}, {{"inline * costly; fuse *"}});
}

TEST(Fusion, LeavesNoIntermediateInMemory) {
    const auto problem =
        lab().load(task_text("x: F.silu(self.linear(x)) * 2, F.layer_norm(x, [64]).softmax(-1)",
                             "torch.randn(256, 64)", "self.linear = nn.Linear(64, 64)"));
    EXPECT_GT(workspace_bytes(source_for(problem, {})), 0);
    EXPECT_EQ(workspace_bytes(source_for(problem, tuned_schedule())), 0);
}

TEST(Fusion, JoinsReductionsOfTheSameRows) {
    const auto* inputs = "torch.randn(50, 70), torch.randn(50, 70), torch.randn(50, 70)";
    const auto task = task_text("a, b, c: (a * b).amax(1), (a - c).sum(1)", inputs);
    EXPECT_THAT(compiler_on("cpu", lab().load(task)).outline_of(tuned_schedule()).steps,
                HasSubstr("fuse amax, sum\n"));
    expect_agreement(task);
    expect_agreement(
        task_text("a, b, c: F.triplet_margin_loss(a, b, c), a.sum(0), a.amin(0), a / a.sum(1, True)", inputs),
        {"cpu", "ascend-emu"}, {}, {tuned_schedule("keep *; slice * 1%")});
}

TEST(Slices, KeepOnlyPartOfAttentionsScores) {
    const auto problem =
        lab().load(task_text("q: F.scaled_dot_product_attention(q, q, q)", "torch.randn(2, 16, 512, 16)"));
    const auto source = source_for(problem, tuned_schedule("slice * 50%"));
    EXPECT_LT(workspace_bytes(source), 2 * 16 * 512 * 512 * 4 / 2);
    EXPECT_EQ(lab().fault(problem, source), "");
}

TEST(Workspace, IsReusedAlongAChain) {
    const auto problem =
        lab().load(task_text("x: __import__('functools').reduce(lambda t, i: t.softmax(i % 2), range(40), x)",
                             "torch.randn(32, 32)"));
    EXPECT_LT(workspace_bytes(source_for(problem, {})), 6 * 32 * 32 * 4);
}

TEST(Unsupported, OperatorsAreNamed) {
    const auto refusal = [](const std::string& forward) {
        return message_of<compiler::Unsupported>(
            [&] { source_for(lab().load(task_text(forward, "torch.randn(1, 2, 9)")), {}); });
    };
    EXPECT_THAT(refusal("x: x.median(2)[0].atan()"), HasSubstr("cannot lower aten.median, aten.atan"));
    EXPECT_THAT(refusal("x: F.adaptive_max_pool1d(x, 2, return_indices=True)"),
                HasSubstr("result 2 of this aten.adaptive_max_pool2d"));
}

}  // namespace
}  // namespace evokernel::testing
