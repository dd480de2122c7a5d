#include <gmock/gmock.h>

#include "core/compiler/ir/unsupported.h"
#include "tests/support/agreement.h"
#include "tests/support/cuda_shim.h"

// Each operator in each type, against PyTorch's own results on seeded edge values.
namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const Words kEverywhere{"cpu", "cuda", "ascend-emu"};
const std::vector<Schedule> kTuned{tuned_schedule()};
const std::vector<Schedule> kBoth{{}, tuned_schedule()};

/// `pairs` gives every pair of a type's edge values, then random ones.
constexpr std::string_view kEdges = R"(
import math
import torch

def seeded():
    return torch.Generator().manual_seed(7)

def edges(dtype):
    if dtype.is_floating_point:
        sizes = [0, 1e-8, 0.1, 0.5, 1, 1.5, 2, 2.5, 7, 360, 2049, 65519, 65520]
        sizes += [8388607.5, 86400123, 3e9, 1e15, math.inf]
        return torch.tensor(sizes + [-size for size in sizes[1:]] + [math.nan], dtype=dtype)
    kind = torch.iinfo(dtype)
    wide = [kind.min, kind.min + 1, kind.max, 0, 1, -1, 2, -2, 3, 7, -7, kind.bits - 1, kind.bits]
    return torch.tensor(wide + [60, 50021, 20000001, -1700000003]).to(dtype)

def pairs(dtype):
    a, b = torch.cartesian_prod(edges(dtype), edges(dtype)).T
    if dtype.is_floating_point:
        more = torch.randn(2, 99, generator=seeded()) * torch.tensor([[900], [1]])
    else:
        more = torch.randint(-2**62, 2**62, (2, 99), generator=seeded()) >> torch.arange(99) % 60
    return torch.stack([torch.cat([a, more[0].to(dtype)]), torch.cat([b, more[1].to(dtype)])])

INTEGERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8]
)";

std::string task_on_edges(std::string_view forward, std::string_view inputs) {
    return std::string(kEdges) + task_text(forward, inputs);
}

/// With none of the strict check's trials, which are slow to make.
Problem outline(const std::string& task, const std::string& target) {
    return lab().oracle.outline({"task", task}, {target == "cuda" ? "cpu" : target, Fit::Laptop}, true);
}

/// Integers must be the same, and floats within `tolerance` times one more than their size. PyTorch runs the
/// `reference` task, if there is one.
void expect_numbers(const std::string& task, double tolerance, const Words& targets = kEverywhere,
                    const std::vector<Schedule>& schedules = kBoth, const std::string& reference = "") {
    for (const auto& target : targets) {
        const auto problem = outline(task, target);
        const auto trials = lab().oracle.trials(reference.empty() ? problem : outline(reference, target),
                                                {Check::Paper, tolerance}, Oracle::Depth::Single);
        // CUDA's arithmetic is the same under every schedule.
        for (const auto& schedule : std::span(schedules).last(target == "cuda" ? 1 : schedules.size())) {
            const auto source = target == "cuda" ? on_cuda_shim(cuda_source_for(problem, schedule))
                                                 : source_for(problem, schedule);
            EXPECT_EQ(lab().fault(problem, source, trials), "") << target << schedule.text;
        }
    }
}

TEST(Numbers, IntegersAreExactAndWrap) {
    expect_numbers(
        task_on_edges(
            R"(*all: [(a + b, a - b, a * b, -a, a.abs(), torch.maximum(a, b), a & b, a | b, a ^ b, ~a,
            a << b, a >> b, a ** (b & 63), a.sign(), a < b, a == b, a >= 100, (a * 101 + b).long(),
            a.float(), a.to(torch.int8), a.cumsum(0), a.prod(), a.argmax()) for a, b in all])",
            "*map(pairs, INTEGERS)"),
        0, kEverywhere, kTuned);
}

TEST(Numbers, IntegersDivideBothWays) {
    // PyTorch raises an error for a divisor of 0, and may trap for one of -1.
    expect_numbers(task_on_edges(
                       R"(*all: [(a // b, a % b, a.div(b, rounding_mode="trunc"), a.fmod(b), a / b, a // 7,
            a % 60) for a, b in all])",
                       "*(p[:, (p[1] != 0) & (p[1] != -1)] for p in map(pairs, INTEGERS))"),
                   0, kEverywhere, kTuned);
}

TEST(Numbers, LargeIntegersPassThroughWhole) {
    expect_numbers(task_on_edges(
                       R"(p, keep: torch.where(keep, p, 9007199254740993), p * 0x9E3779B97F4A7C15 + (1 << 62),
            p == 20000001, p == 20000000, p > 2.5, torch.cat([p, p.int()]).T.contiguous(), F.pad(p,
            (1, 2), value=3), F.pad(p[None], (2, 1), "reflect"), p[0, p[1] % 9], p.amin(1), p.max(0),
            p @ p.T, p.clamp(-5, 20000001), p[:, :3] + torch.tensor([2**60 + 1, 0, -3]),
            torch.arange(2**40, 2**40 + 9) + p[0, 0], p.sum(), p.bool(), keep + keep,
            (p * keep).any(1), p[0, :4].scatter_add(0, p[1] & 3, p[0]), F.max_pool2d(p[None], 2,
            padding=1, return_indices=True), p.int() + p[0, 14], 3 ** (p % 50),
            p.to(torch.uint8) < 300)",
                       "pairs(torch.int64), pairs(torch.int64) % 3 == 0"),
                   0);
}

TEST(Numbers, FloatsDivideAndRoundExactly) {
    expect_numbers(
        task_on_edges(
            R"(p: p[0] // p[1], p[0] % p[1], p[0].fmod(p[1]), p[0].div(p[1], rounding_mode="trunc"),
            p[0] / p[1], p % 0.1, p // 0.1, 7 % p, (p / 3).floor(), p / p[:, 40:41], p.round(),
            p.floor(), p.ceil(), p.trunc(), p.sign(), p.relu(), p.clamp(-1, 2), torch.minimum(p[0],
            p[1]), p.max(0), p.argmin(1), p.isinf(), p.nan_to_num(), F.max_pool1d(p, 3, 2, 1,
            return_indices=True))",
            "pairs(torch.float32)"),
        0);
}

TEST(Numbers, CastsAreCarriedOut) {
    expect_numbers(task_on_edges(
                       R"(p, q, h: p.half().float(), p.bfloat16().float(), p - p.half(),
            (p[0].half() * p[1].half()).float(), p.half(), p.bool(),
            [q.to(kind).long() * 3 for kind in INTEGERS], [q.to(kind) for kind in INTEGERS],
            (h * 10).int(), (h + 1).float(), h == 0.1)",
                       "pairs(torch.float32), pairs(torch.float32).nan_to_num().clamp(-2e9, 2e9), "
                       "pairs(torch.float32).nan_to_num().clamp(-2048, 2048).bfloat16()"),
                   0);
}

TEST(Numbers, AClampSparesACastItsWrapping) {
    const auto quantised = "p: p.round().clamp(-128, 127).to(torch.int8), p.clamp(0, 255).to(torch.uint8)";
    EXPECT_THAT(source_for(outline(task_text(quantised, "torch.randn(99)"), "cpu"), tuned_schedule()),
                Not(HasSubstr("0.00390625")));
    expect_numbers(task_on_edges(quantised + std::string(", p.clamp(-128, 128).to(torch.int8), "
                                                         "p.clamp(0, 32767).half().to(torch.int16)"),
                                 "pairs(torch.float32)"),
                   0);
}

TEST(Numbers, FunctionsHoldOverTheWholeRange) {
    expect_numbers(
        task_on_edges(
            R"(p, x, n: x.sin(), x.cos(), p.sin(), p.cos(), p.exp(), p.expm1(), p.log(), p.log1p(),
            p.sinh(), p.cosh(), p.tanh(), p.erf(), p.sigmoid(), p.rsqrt(), p[0] ** p[1].clamp(-2, 2),
            n.exp2().log2().floor(), (2.0 ** n).long(), (n ** n.clamp(0, 3)).floor())",
            "pairs(torch.float32), torch.randn(39, 16, generator=seeded()) * 10.0 ** torch.arange(-1, 38)[:, "
            "None], torch.arange(-30.0, 31)"),
        3e-6);
}

TEST(Numbers, LongSumsAndScansDoNotDrift) {
    const auto sums = [](std::string_view type) {
        return task_text(fmt::format("x, y: [t.float() for x, y in [(x.{0}(), y.{0}())] for t in "
                                     "(x.cumsum(1), y.cumsum(0), x.sum(1), y.sum(0), y[:, :3].sum())]",
                                     type),
                         "torch.full((2, 60000), 0.1), torch.full((20000, 16), 0.1)");
    };
    expect_numbers(sums("float"), 5e-6, kEverywhere, kBoth, sums("double"));
}

TEST(Numbers, Float64IsComputedAsSuch) {
    expect_numbers(task_on_edges(
                       R"(p, x: p[0] // p[1], p[0] % p[1], p[0] ** p[1].clamp(-2, 2), p.round(), p.float(),
            p.half(), p.sin(), p.expm1(), p.log1p(), p > 0.1, F.gelu(x), F.mish(x), x.softmax(1),
            x.var(0), F.layer_norm(x, [9]), x @ x.T, x.cumsum(0), x.argmax(1), F.conv1d(x, x[None, :,
            :3], padding=1), F.avg_pool1d(x, 3, 2, 1, count_include_pad=False),
            F.interpolate(x[None], size=20, mode="linear"), F.scaled_dot_product_attention(x, x, x,
            is_causal=True), (x * 1e15).long(), (x.float().double() + 1e-12).sum())",
                       "pairs(torch.float64), torch.randn(7, 9, generator=seeded(), dtype=torch.float64)"),
                   1e-13, {"cpu", "cuda"});
}

TEST(Numbers, AscendSaysThatItHasNoFloat64) {
    const auto source = [](std::string_view forward) {
        return source_for(outline(task_text(forward, "torch.randn(9)"), "ascend-emu"), {});
    };
    EXPECT_THAT(message_of<compiler::Unsupported>([&] { source("x: x.double().cumsum(0).float()"); }),
                HasSubstr("cannot compute in float64 on Ascend"));
    EXPECT_THAT(source("x: x * torch.tensor(0.1, dtype=torch.float64)"), Not(HasSubstr("double")));
}

TEST(Numbers, SmallIntegersKeepVectorCode) {
    const auto problem =
        outline(task_text(
                    R"(x, i: F.cross_entropy(x, i), x.argmax(1), x.tril(), x[i], (x > 0).sum(1),
            x.round().to(torch.int8), x * (torch.arange(40) % 3 < i[:, None]), F.interpolate(x[None,
            None], scale_factor=2, mode="bicubic"))",
                    "torch.randn(40, 40), torch.randint(40, (40,))"),
                "cpu");
    EXPECT_THAT(source_for(problem, tuned_schedule()), Not(HasSubstr("in the task's own types")));
}

TEST(Numbers, NibblesAreUnpackedInVectors) {
    const auto nibbles = "u, s: [(b & 15, b >> 4, (b << 4) >> 4, b & 0, b >> 7) for b in (u, s)]";
    const auto bytes = "torch.arange(256).to(torch.uint8), torch.arange(256).to(torch.int8)";
    EXPECT_THAT(source_for(outline(task_text(nibbles, bytes), "cpu"), tuned_schedule()),
                Not(HasSubstr("in the task's own types")));
    expect_numbers(task_on_edges(nibbles, bytes), 0);
}

TEST(Numbers, ResamplingPicksPyTorchsElements) {
    expect_numbers(
        task_text(
            R"(x, y: [F.interpolate(t, scale_factor=scale, mode=mode) for t in (x,
            y) for scale in ((1.15, 1.7), (2.15, 1.02)) for mode in ("nearest", "nearest-exact",
            "bilinear")], F.interpolate(x, (14, 46)), F.interpolate(x[0], scale_factor=1.05))",
            "torch.linspace(0, 1, 168).view(1, 2, 6, 14), torch.linspace(0, 1, 780).view(1, 1, 6, 130)"),
        1e-5, kEverywhere, kTuned);
}

}  // namespace
}  // namespace evokernel::testing
