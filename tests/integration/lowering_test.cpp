#include <gtest/gtest.h>

#include "core/task/task_files.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

TEST(Lowering, Samples) {
    for (const auto& name : sample_names()) {
        for (const auto* target : {"cpu", "ascend-emu"}) {
            const auto problem =
                lab().load(read_task(find_task_files(name).front()).text, {target, Fit::Tiny});
            EXPECT_EQ(lab().fault(problem, source_for(problem, tuned_schedule())), "")
                << name << " on " << target;
        }
    }
}

TEST(Lowering, Activations) {
    expect_agreement(task_text(
        R"(x: x.relu(), F.leaky_relu(x, 0.1), F.elu(x), F.selu(x), F.gelu(x), F.gelu(x, approximate="tanh"),
        F.silu(x), F.mish(x), F.softplus(x), F.softsign(x), F.hardtanh(x), F.hardswish(x), F.hardsigmoid(x), F.logsigmoid(x),
        x.sigmoid(), x.tanh(), x.erf(), x.sin(), x.cos(), x.clamp(-0.5, 2))",
        "torch.randn(7, 331)"));
}

TEST(Lowering, ArithmeticAndLogic) {
    expect_agreement(task_text(
        R"(x, y: torch.add(x, y, alpha=3), 2 - x, x / (y.abs() + 1), x % 0.7, x.floor(), x.ceil(), x.round(), x.trunc(), x.sign(),
        x ** 3, (y.abs() + 0.1) ** -1.5, 2 ** x.clamp(-9, 9), x.abs().log(), x.abs().log1p(), x.clamp(max=9).expm1(), y.abs().rsqrt(), torch.maximum(x, y),
        torch.where((x > y) & ~(x >= 2) | (y == 0), x, 0.5), (x <= y).float() * x, x.masked_fill(y < 0, float("-inf")), x * torch.tensor(2.5))",
        "torch.randn(5, 67), torch.randn(67)"));
}

TEST(Lowering, Reductions) {
    expect_agreement(task_text(
        R"(x: x.sum(), x.sum(0), x.mean((0, 2)), x.amax(1), x.min(-1)[0], x.var(-1), x.std(1, correction=0), x.norm(dim=1),
        x.norm(p=1, dim=2), x.softmax(0), x.softmax(-1), x.log_softmax(1), x.logsumexp(2), x.tanh().prod(0), x / x.norm(), F.normalize(x, dim=2))",
        "torch.randn(6, 50, 70)"));
}

TEST(Lowering, SoftmaxesWithAShiftOrASink) {
    const auto task = task_text(
        R"(x, s: (lambda c: (c - c.max(-1, True).values).softmax(-1)[..., :-1])(torch.cat([x, s], -1)),
        (x - x.amax(0, True)).softmax(1), torch.cat([x, s], -1).softmax(-1)[..., 1:], torch.cat([x, x], 0).softmax(0)[:9])",
        "torch.randn(9, 70) * 3, torch.randn(9, 1) * 9");
    expect_agreement(task);
    const auto stages = compiler_on("cpu", lab().load(task)).text_of(compiler::Level::Lowered, {});
    EXPECT_TRUE(stages.starts_with("largest: for i0 < 9, max j0 < 70")) << stages;
}

TEST(Lowering, MaskedScatter) {
    expect_agreement(
        task_text("x, y: x.masked_scatter(x[:, :1].expand_as(x) > 0, y), x.masked_scatter(x > 0, y), "
                  "x.masked_scatter(x[0] > 0, y)",
                  "torch.randn(9, 20), torch.randn(187)"));
}

TEST(Lowering, SortsAndTopK) {
    expect_agreement(
        task_text(R"(x, n: x.topk(3), x.topk(2, dim=0, largest=False), x.topk(40), x.sort(stable=True),
        x.sort(dim=1, descending=True, stable=True), n.argsort(stable=True), n.topk(4).values, n.topk(4, largest=False).values)",
                  "torch.randn(5, 7, 50), torch.randint(-9, 9, (3, 70))"));
}

TEST(Lowering, EightBitProductsAreExactAtAnyDepth) {
    expect_agreement(
        task_text("a, b: torch._int_mm(a, b), torch._int_mm(a[:, :40], b[:40]), torch._int_mm(-a, b) * 0.5",
                  "torch.randint(100, 128, (19, 2501), dtype=torch.int8), torch.randint(-128, "
                  "-99, (2501, 24), dtype=torch.int8)"));
}

/// `body` is that of a `forward(self, x)`.
std::string branching_task(const std::string& body) {
    return "n = 6\n" + task_text("x: body(x)", "torch.randn(n, 40)") + "\ndef body(x):\n" + body;
}

TEST(Lowering, ValuesThatFollowFromTheSizesCostNothing) {
    const auto text = branching_task(R"(
    mask = torch.zeros(x.shape, dtype=torch.bool)
    if mask.any():
        return x.atan()
    mask[:, ::3] = True
    for _ in range(int(mask[0, :7].sum())):
        x = x * 2
    return x.masked_fill(mask, 0) if mask.any() else x.atan()
)");
    expect_agreement(text);
    EXPECT_EQ(std::ranges::count(lab().load(text).graph.value().nodes, "mul", &Node::op), 3);
}

TEST(Lowering, BothSidesOfABranchOnDataAreThere) {
    const auto text = branching_task(R"(
    assert not x[0, 2] > 1e30
    y = x.tanh()
    marks = torch.zeros(2)
    marks[1:] += x[0, 0]
    if marks.sum() > 0:
        y = y + 1 if x[0, 1] > 0 else y * 3
    return y / max(x.abs().max().item(), 0.5)
)");
    expect_agreement(text);
    expect_agreement(text, {"cpu"}, {.varying = {{"n", {2, 9}}}});
    const auto problem = lab().load(text);
    EXPECT_EQ(std::ranges::count(problem.graph.value().nodes, "tanh", &Node::op), 1);
    EXPECT_GT(problem.flops, 3 * 240);
}

TEST(Lowering, ALengthFromDataIsAMaskAtEverySize) {
    const auto text = branching_task(R"(
    start, count = int(x[0, 0] > 0), int((x[:, 1] > 0).sum())
    out = torch.zeros_like(x)
    out[start:count] = x[start:count].softmax(0)
    return out + x[x[:, 2] > 0].sum(0)
)");
    expect_agreement(text);
    expect_agreement(text, {"cpu"}, {.varying = {{"n", {2, 9}}}});
}

TEST(Lowering, ALoopOnDataSaysSo) {
    const auto problem =
        lab().load(branching_task("    while x.abs().max() > 1: x = x.tanh()\n    return x\n"));
    EXPECT_TRUE(
        problem.export_failure.ends_with("it loops for as long as its data says, and nothing bounds that"));
    EXPECT_GT(problem.flops, 0);
}

TEST(Lowering, Norms) {
    const auto text =
        task_text("x: [norm(x) for norm in self.norms]", "torch.randn(50, 6, 5, 9) + 3",
                  "self.norms = nn.ModuleList([nn.LayerNorm([5, 9]), nn.GroupNorm(2, 6), nn.BatchNorm2d(6), "
                  "nn.InstanceNorm2d(6, affine=True), nn.RMSNorm(9), nn.Dropout()])");
    expect_agreement(text);
    expect_agreement(text, {"cpu"}, {.eval = true});
}

TEST(Lowering, Products) {
    expect_agreement(
        task_text(R"(a, b: self.linear(a).relu(), a @ b, a.mT @ a, b.T @ a[0].T, a[0] @ b[:, 0], a[0, :1] @ b,
        (a @ a.mT / 9).softmax(-1) @ a, self.linear(a) + (a @ b)[..., :1])",
                  "torch.randn(3, 13, 37), torch.randn(37, 21)", "self.linear = nn.Linear(37, 50)"));
    expect_agreement(task_text("a: self.linear(a).tanh(), a @ self.linear.weight.T.contiguous()",
                               "torch.randn(70, 2100)", "self.linear = nn.Linear(2100, 301)"),
                     {"cpu"});
}

TEST(Lowering, OtherTypesOnTheCpu) {
    const auto text = task_text("x, keep, n: self.linear(x).softmax(-1), x * keep + n, x > 0",
                                "torch.randn(9, 40), torch.rand(9, 1) > 0.5, torch.randint(9, (40,))",
                                "self.linear = nn.Linear(40, 24)");
    for (const auto dtype : {DType::Float16, DType::BFloat16})
        expect_agreement(text, {"cpu"}, {.dtype = dtype});
}

TEST(Lowering, EmptyAndSingleElementTensors) {
    expect_agreement(
        task_text("e, s, k: e * 2, e.sum(0) + s, s * k, s", "torch.randn(0, 3), torch.randn(()), 1.5"));
}

TEST(Lowering, Convolutions) {
    expect_agreement(
        task_text(
            R"(x: self.plain(x).relu(), self.strided(x), self.depthwise(x), self.pointwise(x), self.line(x[:, :, 0]))",
            "torch.randn(2, 8, 11, 13)",
            "self.plain, self.strided, self.depthwise, self.pointwise, self.line = nn.Conv2d(8, 20, 3, "
            "padding=1), "
            "nn.Conv2d(8, 12, (2, 3), (2, 3), (1, 0), (2, 1), 2, False), nn.Conv2d(8, 16, 3, 2, groups=8), "
            "nn.Conv2d(8, 9, 1), nn.Conv1d(8, 8, 5, padding=7)"),
        {"cpu", "ascend-emu"}, {}, {tuned_schedule("winograd * 6; layout * channels_last; slice * 1%")});
}

TEST(Lowering, TransposedConvolutions) {
    expect_agreement(
        task_text("x: self.up(x), self.sparse(x[:, :, 0]), self.same(x)", "torch.randn(2, 8, 3, 5, 6)",
                  "self.up, self.sparse, self.same = nn.ConvTranspose3d(8, 10, 3, (1, 2, 2), 1, (0, 1, 0)), "
                  "nn.ConvTranspose2d(8, 4, 2, (2, 3), (3, 0), 1, 2, dilation=2), nn.ConvTranspose3d(8, 8, "
                  "(2, 3, 4), padding=(0, 1, 4))"),
        {"cpu", "ascend-emu"}, {}, {tuned_schedule("winograd * 8")});
}

TEST(Lowering, NormsAndPoolsAfterAConvolution) {
    expect_agreement(
        task_text(
            R"(x: F.max_pool2d(self.batch(self.conv(x)), 2), self.group(F.mish(self.conv(x * 2))), F.instance_norm(self.conv(x + 1)),
        self.conv(-x).softmax(1), self.conv(x * x).mean((2, 3)))",
            "torch.randn(4, 3, 18, 18)",
            "self.conv, self.batch, self.group = nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.GroupNorm(4, "
            "16)"),
        {"cpu", "ascend-emu"}, {}, {tuned_schedule("layout * channels_last; slice * 2%; factor *")});
}

TEST(Lowering, SumsOfProducts) {
    expect_agreement(task_text("x: (self.linear(x) / 2 - 1).sum(1), (x.T @ x).mean(), "
                               "F.avg_pool1d(self.linear(x * x), 8), self.linear(-x).relu().sum(0)",
                               "torch.randn(30, 40)", "self.linear = nn.Linear(40, 64)"),
                     {"cpu", "ascend-emu"}, {}, {tuned_schedule("factor *")});
}

TEST(Lowering, Pools) {
    expect_agreement(task_text(
        R"(x: F.max_pool2d(x, 3, 2, 1, 2, True, True), F.max_pool3d(x, 2), F.max_pool1d(x[0], 8, 1, 4), F.avg_pool2d(x, 7, 1),
        F.avg_pool2d(x, 3, 2, 1, True, False), F.avg_pool3d(x, 2, 2, 1, True), F.avg_pool1d(x[0], 5), F.adaptive_avg_pool2d(x, (3, 7)), F.adaptive_max_pool2d(x, 4))",
        "torch.randn(2, 4, 10, 21)"));
}

TEST(Lowering, ScansAndPositions) {
    expect_agreement(task_text(
        R"(x: x.cumsum(2), x.cumsum(0), x.tanh().cumprod(1), x.flip(2).cumsum(2).flip(2), (x > 0).cumsum(1), x.argmax(), x.argmin(1),
        x.max(2), x.tril(1), x * torch.arange(2, 72, 2), x[0, 0, :3] * torch.tensor([1.0, 0.5, 3.0]), x.diagonal(1, 1, 2), x.unfold(2, 4, 3))",
        "torch.randn(5, 9, 35)"));
}

TEST(Lowering, Indexing) {
    expect_agreement(task_text(
        R"(x, i: x.gather(1, i), x[i], x[:, i[0] - 7], x[i[0], i[1]], x.index_select(1, i[0]), F.embedding(i, x), F.cross_entropy(x, i[:, 0]),
        x.scatter_add(1, i, x), x.scatter(0, i, 2.0), x.scatter_reduce(1, i, x, "amax", include_self=False), x.index_add(0, i[0], x[:5]),
        x.index_put((x > 0,), torch.tensor(0.0)), x.slice_scatter(x[:2] * 2, 0, 3, 5), F.pad(x, (2, -1, 0, 3), value=4.0), F.one_hot(i, 7), i * 3 - 1)",
        "torch.randn(7, 19), torch.randint(7, (7, 5))"));
}

TEST(Lowering, Resampling) {
    expect_agreement(task_text(
        R"(x, g: F.interpolate(x, scale_factor=2), F.interpolate(x, (5, 17), mode="bilinear"), F.pad(x, (2, 3, 1, 0), "reflect"),
        F.interpolate(x, scale_factor=1.5, mode="bilinear", align_corners=True), F.interpolate(x, (3, 4), mode="bilinear", antialias=True),
        F.pad(x, (1, 1, 2, 2), "replicate"), F.grid_sample(x, g, align_corners=False), F.grid_sample(x, g, padding_mode="reflection", align_corners=True))",
        "torch.randn(2, 3, 8, 11), torch.randn(2, 4, 9, 2)"));
}

TEST(Lowering, SizesThatVary) {
    expect_agreement(
        "n = 40\n" +
            task_text(
                R"(x: self.linear(x).relu(), F.scaled_dot_product_attention(x, x, x, is_causal=True), x.mean(1), x.var(2), x.cumsum(1),
        torch.cat([x, x.flip(1)], 1), F.conv1d(x.mT, self.linear.weight.view(8, 12, 3), padding=1), x.argmax(1))",
                "torch.randn(2, n, 12)", "self.linear = nn.Linear(12, 24)"),
        {"cpu", "ascend-emu"}, {.varying = {{"n", {1, 70}}}});
}

TEST(Lowering, SlicesThatStrideAlongAVaryingSize) {
    expect_agreement(
        "n = 9\n" +
            task_text(
                R"(x: x[:, ::2] * 2, x.exp()[:, 1::3].softmax(1), x.unfold(1, 3, 2).sum(2), x.flatten()[::4] + 1,
        x[:, ::2][:, ::3].flip(1), x.chunk(2, 1)[1].sum(1), F.pad(x, (0, -x.shape[1] % 4)) + 1)",
                "torch.randn(3, n)"),
        {"cpu", "ascend-emu"}, {.varying = {{"n", {3, 41}}}});
}

TEST(Lowering, WindowsThatStrideAlongAVaryingSize) {
    expect_agreement(
        "n = 9\n" +
            task_text(
                R"(x: self.down(self.down(x).relu()), self.up(x), F.max_pool1d(x, 2), F.max_pool1d(x, 3, 2, 1, return_indices=True)[1],
        F.avg_pool1d(x, 3, 2, 1, count_include_pad=False), F.avg_pool1d(x, 2, ceil_mode=True))",
                "torch.randn(2, 8, n)",
                "self.down, self.up = nn.Conv1d(8, 8, 3, 2, 1), nn.ConvTranspose1d(8, 4, 3, 2)"),
        {"cpu", "ascend-emu"}, {.varying = {{"n", {2, 40}}}});
}

TEST(Lowering, Attention) {
    expect_agreement(task_text(
        R"(q, k, mask: F.scaled_dot_product_attention(q, q, q * 2, is_causal=True), F.scaled_dot_product_attention(q, k, k, mask, enable_gqa=True),
        F.scaled_dot_product_attention(q[:, :2], k, k, mask.float(), scale=0.1))",
        "torch.randn(2, 4, 19, 16), torch.randn(2, 2, 23, 16), (torch.rand(19, 23) > 0.5) & "
        "(torch.arange(19) > 0)[:, None]"));
}

}  // namespace
}  // namespace evokernel::testing
