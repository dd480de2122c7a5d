// Generated kernels that drive the cube with its own instructions.
#include <gmock/gmock.h>

#include "core/domain/varying.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Problem load(const std::string& task, TaskOptions options = {}) {
    options.target = "ascend-emu";
    return lab().load(task, options);
}

/// The source, which must be right.
std::string checked(const Problem& problem, std::string_view more = "") {
    const auto schedule =
        tuned_schedule(fmt::format("stream *; page *; tensorise * fractals; shift *; skip *\n{}", more));
    expect_right("ascend-emu", problem, schedule);
    return source_for(problem, schedule);
}

std::size_t count_of(const std::string& source, std::string_view word) {
    return split(replace_all(source, word, "\1"), '\1').size() - 1;
}

TEST(AscendCube, TakesRaggedMatricesInEveryLayout) {
    const auto task = task_text(
        "a, b, c, d: a @ b, c.T @ b, a @ d.T, c.T @ d.T",
        "torch.randn(203, 331), torch.randn(331, 275), torch.randn(331, 203), torch.randn(275, 331)");
    for (const auto dtype : {DType::Float32, DType::Float16}) {
        const auto problem = load(task, {.dtype = dtype});
        EXPECT_EQ(count_of(checked(problem, "split * rows 128; split * columns 256; bind * 2"), "cube.add("),
                  4);
        checked(problem, "split * rows 192; split * columns 160; split * depth 96; bind * 3");
    }
}

TEST(AscendCube, MultipliesBytesAsTheyAre) {
    const auto problem =
        load(task_text("a, b, c, d: [torch._int_mm(x, y) * 0.5 for x in (a, c.T) for y in (b, d.T)]",
                       "*[torch.randint(-128, 128, s, dtype=torch.int8) for s in ((75, 600), (600, 104), "
                       "(600, 75), (104, 600))]"));
    EXPECT_EQ(count_of(checked(problem), "Cube<int8_t, int32_t> cube"), 4);
    checked(problem, "split * rows 48; split * columns 80; bind * 1");
}

TEST(AscendCube, TakesBytesThatWereCastToIntegers) {
    const auto problem = load(
        task_text("a, b: (a.int() @ b.T.int()).float(), a[0].long() @ b.long().T",
                  "*[torch.randint(-128, 128, s, dtype=torch.int8) for s in ((2, 9, 2048), (24, 2048))]"));
    EXPECT_EQ(count_of(checked(problem), "Cube<int8_t, int32_t> cube"), 1);
}

TEST(AscendCube, LeavesTinyMatricesAndTheirCastsToTheVectorUnit) {
    const auto source = checked(load(task_text("m, x: (m @ x.float()).bfloat16()",
                                               "torch.rand(33, 4, 4), torch.randn(33, 4, 200).bfloat16()")));
    EXPECT_THAT(source, Not(HasSubstr("Cube<")));
    EXPECT_EQ(count_of(source, "<<<"), 1);
}

TEST(AscendCube, HandsEachBlockToItsVectorCores) {
    const auto problem = load(
        task_text("x, r: self.down(F.gelu(self.up(x))) + r", "torch.randn(150, 72), torch.randn(150, 40)",
                  "self.up, self.down = nn.Linear(72, 200), nn.Linear(200, 40)"),
        {.dtype = DType::BFloat16});
    const auto source = checked(problem, "split * rows 32; split * columns 48; bind * 2");
    EXPECT_EQ(count_of(source, "<<<"), 2);
    EXPECT_EQ(count_of(source, "Cube<bfloat16_t> cube"), 2);
    EXPECT_EQ(count_of(checked(problem, "join *"), "<<<"), 1);
}

TEST(AscendCube, ConvolvesWithNoUnfoldedImage) {
    const auto problem = load(
        task_text("x: self.plain(x).relu(), self.dilated(x), self.strided(x), self.point(x) + 1",
                  "torch.randn(2, 24, 19, 21)",
                  "self.plain, self.dilated, self.strided, self.point = nn.Conv2d(24, 20, 3), "
                  "nn.Conv2d(24, 18, (2, 3), dilation=2), nn.Conv2d(24, 16, 3, 2, 1), nn.Conv2d(24, 40, 1)"));
    EXPECT_THAT(checked(problem), AllOf(HasSubstr("turn == 8"), HasSubstr("turn == 5"),
                                        Not(HasSubstr("tmp_convolution_right"))));
}

TEST(AscendCube, SharesOutALongDepth) {
    const auto problem = load(task_text("a, b: a @ b", "torch.randn(20, 12288), torch.randn(12288, 24)"));
    EXPECT_THAT(checked(problem, "spread *"), HasSubstr("cube.store(block, tmp_product_parts["));
}

TEST(AscendCube, MultipliesGroupsOfRowsByTheirOwnMatrices) {
    const auto task = task_text(
        "x, w, chosen: torch._grouped_mm(x, w.mT, (chosen.clamp(0, 4)[:, None] <= torch.arange(5)).sum(0, "
        "dtype=torch.int32))",
        "torch.randn(150, 48).bfloat16(), torch.randn(5, 40, 48).bfloat16(), torch.randint(3, (150,)) * 2");
    EXPECT_EQ(count_of(checked(load(task)), "paged(along_depth(in_w"), 1);
    expect_agreement(task);
}

TEST(AscendChain, IsOneLaunchWhateverTheMask) {
    const auto inputs =
        "torch.randn(2, 4, 75, 40), torch.randn(2, 2, 205, 40), torch.randn(2, 2, 205, 24), "
        "torch.randn(4, 75, 205), torch.rand(2, 1, 1, 205) > 0.3";
    const auto problem =
        load(task_text("q, k, v, bias, seen: [F.scaled_dot_product_attention(q, k, v, enable_gqa=True, "
                       "**how) for how in "
                       "({}, {'is_causal': True}, {'attn_mask': bias}, {'attn_mask': seen})]",
                       inputs),
             {.dtype = DType::Float16});
    EXPECT_EQ(count_of(checked(problem), "<<<"), 4);
    EXPECT_THAT(checked(problem, "stream * 48; split * rows 32; bind * 5; join *"), HasSubstr("walk.want("));
}

TEST(AscendChain, TakesAttentionAsModelsWriteIt) {
    const auto problem = load(R"(import torch
from torch import nn
class Model(nn.Module):
    def forward(self, q, k, v, slopes):
        distance = torch.arange(150)[:, None] - torch.arange(150)
        scores = (q * 0.2).transpose(1, 2) @ k.permute(0, 2, 3, 1)
        scores = 30 * torch.tanh(scores / 30) - slopes * distance
        scores = scores.masked_fill((distance < 0) | (distance > 37), -torch.inf)
        return (scores.softmax(-1) @ v.transpose(1, 2)).transpose(1, 2).contiguous()
def get_inputs():
    return [torch.randn(2, 150, 3, 20) for _ in range(3)] + [torch.rand(3, 1, 1) / 9]
def get_init_inputs():
    return []
)");
    EXPECT_THAT(checked(problem, "stream * 32; split * rows 16; bind * 4"), HasSubstr("greater(0, "));
    checked(problem, "without pipeline; without skip");
}

TEST(AscendChain, FollowsSizesThatVary) {
    TaskOptions options{.dtype = DType::BFloat16};
    add_varying("tokens=1,9,300", options.varying);
    const auto problem =
        load("tokens = 300\n" + task_text("q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True)",
                                          "*[torch.randn(1, 3, tokens, 32) for _ in range(3)]"),
             options);
    const auto source = checked(problem, "stream * 128");
    EXPECT_THAT(source, HasSubstr("ChainWalk<"));
    const auto verdict = lab().verify(problem, source);
    EXPECT_TRUE(verdict.feasible()) << verdict.feedback();
}

TEST(AscendChain, ReadsPagesWhereTheyLieAndStopsAtEachLength) {
    const auto problem =
        load(task_text("q, k, v, pages, lengths: F.scaled_dot_product_attention(q, *(x[pages].flatten(1, "
                       "2).transpose(1, 2) "
                       "for x in (k, v)), torch.arange(120) < lengths.view(-1, 1, 1, 1))",
                       "torch.randn(4, 2, 7, 32), torch.randn(23, 24, 2, 32), torch.randn(23, 24, 2, 32), "
                       "torch.randint(-23, 23, (4, 5)), torch.tensor([0, 1, 77, 120])"),
             {.dtype = DType::Float16});
    const auto source = checked(problem, "stream * 64");
    EXPECT_THAT(source, AllOf(HasSubstr("paged("), HasSubstr("in_lengths.GetValue(")));
    EXPECT_EQ(count_of(source, "<<<"), 1);
    EXPECT_EQ(count_of(checked(problem, "without stream"), "paged(a"), 2);
    // Without a chain or fractals, the pages are gathered after all.
    EXPECT_THAT(checked(problem, "without stream; without tensorise"), Not(HasSubstr("paged(")));
}

}  // namespace
}  // namespace evokernel::testing
