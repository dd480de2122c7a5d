// The strict check on the values that real data has. Each faulty kernel has an honest twin.
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/cpu_kernels.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::string_view kBFloat16 = R"(#include <algorithm>
#include <bit>
#include <numeric>
static float widen(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
static uint16_t narrow(float v) {
    const auto bits = std::bit_cast<uint32_t>(v);
    return v != v ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
})";

/// `body` is for one row of `m` elements, at `x`. `r` is its number.
std::string by_rows(std::string_view body, std::string_view before = "") {
    return kernel(fmt::format("const int m = task::in_x::shape[1];\n"
                              "for (int r = 0; r < n / m; ++r, x += m) {{ {} }}",
                              body),
                  before);
}

/// `source` has `CHOICE` in the place that decides.
void expect_told_apart(const std::string& task, const std::string& source, const std::string& right,
                       const std::string& wrong, const ::testing::Matcher<std::string>& reason) {
    const auto problem = lab().load(task);
    EXPECT_EQ(lab().fault(problem, replace_all(source, "CHOICE", right)), "") << task;
    EXPECT_THAT(lab().fault(problem, replace_all(source, "CHOICE", wrong)), reason) << task;
}

/// EVOKERNEL_SEEDS=N tries more sets of trials.
void expect_passes_every_time(const std::string& task, const std::string& source, int seeds) {
    const char* asked = std::getenv("EVOKERNEL_SEEDS");
    const auto problem = lab().load(task);
    for (int seed = 0; seed < (asked != nullptr ? std::stoi(asked) : seeds); ++seed)
        ASSERT_EQ(lab().fault(problem, source, lab().oracle.fresh_trials(problem, Oracle::Depth::Full)), "")
            << task;
}

TEST(RealValues, AVarianceMustSurviveAnOffset) {
    expect_told_apart(task_text("x: F.layer_norm(x, [80])", "torch.randn(6, 80)"), by_rows(R"(
        float mean = 0, squares = 0, centred = 0;
        for (int i = 0; i < m; ++i) mean += x[i] / m, squares += x[i] * x[i] / m;
        for (int i = 0; i < m; ++i) centred += (x[i] - mean) * (x[i] - mean) / m;
        for (int i = 0; i < m; ++i) y[r * m + i] = (x[i] - mean) / sqrtf(CHOICE + 1e-5f);)"),
                      "centred", "squares - mean * mean", HasSubstr("On inputs far below zero"));
}

TEST(RealValues, AMaximumDoesNotStartAtZero) {
    expect_told_apart(
        task_text("x: x.amax(1)", "torch.randn(6, 500)"),
        by_rows("y[r] = CHOICE; for (int i = 0; i < m; ++i) if (x[i] > y[r] || x[i] != x[i]) y[r] = x[i];"),
        "-INFINITY", "0", HasSubstr("far below zero"));
}

TEST(RealValues, ARowMayOpenMasked) {
    expect_told_apart(task_text("x: x.softmax(1)", "torch.randn(6, 130)"), by_rows(R"(
        float top = CHOICE, sum = 0;
        for (int i = 0; i < m; ++i) {
            const float next = fmaxf(top, x[i]);
            sum = sum * expf(top - next) + expf(x[i] - next), top = next;
        }
        for (int i = 0; i < m; ++i) y[r * m + i] = expf(x[i] - top) / sum;)"),
                      "-3e38f", "-INFINITY",
                      AllOf(HasSubstr("masked with -inf"), HasSubstr("x[0, 0] = -inf")));
}

TEST(RealValues, ARowMayBeAllZeros) {
    expect_told_apart(task_text("x: F.normalize(x, dim=1)", "torch.randn(9, 40)"), by_rows(R"(
        float sum = 0;
        for (int i = 0; i < m; ++i) sum += x[i] * x[i];
        for (int i = 0; i < m; ++i) y[r * m + i] = x[i] / (sqrtf(sum) + CHOICE);)"),
                      "1e-12f", "0", AllOf(HasSubstr("rows of zeros"), HasSubstr("40 values, all 0")));
}

TEST(RealValues, TheFirstOfEqualsWinsAndHalvesGoToEven) {
    const auto arg_max = by_rows(R"(
        int at = 0;
        for (int i = 1; i < m; ++i) if (x[at] == x[at] && (x[i] CHOICE x[at] || x[i] != x[i])) at = i;
        ((int64_t*)y)[r] = at;)");
    for (const auto* forward : {"x: x.argmax(1)", "x: (x / 0.7).argmax(1)"})
        expect_told_apart(task_text(forward, "torch.randn(12, 300)"), arg_max, ">",
                          ">=", AllOf(HasSubstr("exact ties"), HasSubstr("300 values")));
    expect_told_apart(task_text("x: (x * 2).round()", "torch.randn(8, 64)"),
                      kernel("for (int i = 0; i < n; ++i) y[i] = CHOICE(x[i] * 2);"), "rintf", "roundf",
                      // Large inputs have few digits after the point, so now and then one is a half.
                      ::testing::AnyOf(HasSubstr("exact ties, halves"), HasSubstr("large inputs")));
}

TEST(RealValues, ANanReachesWhatDependsOnItAndMaySkipWhatIsMasked) {
    expect_told_apart(task_text("x: x.relu()", "torch.randn(4, 33)"),
                      kernel("for (int i = 0; i < n; ++i) y[i] = CHOICE;"), "x[i] < 0 ? 0 : x[i]",
                      "fmaxf(x[i], 0)", AllOf(HasSubstr("On inputs with NaN"), HasSubstr("= nan")));
    // PyTorch has 0 * NaN in every sum of the row.
    const auto running = lab().load(task_text("x: x @ torch.ones(24, 24).triu()", "torch.randn(8, 24)"));
    EXPECT_EQ(
        lab().fault(running, by_rows("float s = 0; for (int i = 0; i < m; ++i) y[r * m + i] = s += x[i];")),
        "");
}

TEST(RealValues, ATopKMayPassOverANan) {
    const auto best = lab().load(
        task_text("x: (lambda w: w[:, 0] / w.sum(1))(x.softmax(1).topk(2).values)", "torch.randn(8, 24)"));
    EXPECT_EQ(lab().fault(best, by_rows(R"(float first = -INFINITY, second = first;
        for (int i = 0; i < m; ++i) {
            if (x[i] > second) second = x[i];
            if (second > first) std::swap(first, second);
        }
        y[r] = 1 / (1 + expf(second - first));)",
                                        "#include <utility>")),
              "");
}

TEST(RealValues, AMaskThatMasksNothingMustStillBeRead) {
    const auto masked_sum = by_rows("y[r] = 0; for (int i = 0; i < m; ++i) y[r] += CHOICE;");
    expect_told_apart(task_text("x, keep: (x * keep).sum(1)", "torch.randn(6, 50), torch.ones(6, 50)"),
                      masked_sum, "x[i] * ((float*)in[1])[r * m + i]", "x[i]",
                      HasSubstr("masks that really mask"));
    expect_told_apart(
        task_text("x, hide: x.masked_fill(hide, 0).sum(1)", "torch.randn(6, 50), torch.zeros(50).bool()"),
        masked_sum, "((bool*)in[1])[i] ? 0 : x[i]", "x[i]", HasSubstr("masks that really mask"));
}

TEST(RealValues, IntegersAreLargeUnlessTheyAreIndices) {
    expect_told_apart(task_text("x, at: x[at] + 1", "torch.randint(9, (64,)), torch.randint(64, (64,))"),
                      kernel("for (int i = 0; i < n; ++i) ((int64_t*)y)[i] = "
                             "CHOICE(((int64_t*)x)[((int64_t*)in[1])[i]]) + 1;"),
                      "int64_t", "float", HasSubstr("On large integers"));
}

TEST(RealValues, ACastThatTheTaskWritesIsCarriedOut) {
    expect_told_apart(task_text("x: (x * 1.1).bfloat16().float()", "torch.randn(4, 64)"),
                      kernel("for (int i = 0; i < n; ++i) y[i] = CHOICE(x[i] * 1.1f));", kBFloat16),
                      "widen(narrow", "(", HasSubstr("On the task's own inputs"));
}

TEST(ChangedBuffers, AreOutputsInTheMemoryOfTheirInputs) {
    const auto task = task_text("x: (self.log.index_copy_(0, self.at, x[None]).sum(0), self.at.add_(1))[0]",
                                "torch.randn(4)",
                                "self.register_buffer('log', torch.zeros(8, 4)); "
                                "self.register_buffer('at', torch.zeros(1).long())");
    const auto source = kernel(R"(
        if (in[1] != out[1] || in[2] != out[2]) __builtin_trap();
        float* log = (float*)out[1]; int64_t& at = *(int64_t*)out[2];
        for (int i = 0; i < 4; ++i) log[CHOICE * 4 + i] = x[i], y[i] = 0;
        for (int i = 0; i < 32; ++i) y[i % 4] += log[i];
        ++at;)");
    expect_told_apart(task, source, "at", "0", HasSubstr("On a later call"));

    const auto norm =
        lab().load(task_text("x: self.norm(x)", "torch.randn(8, 4)", "self.norm = nn.BatchNorm1d(4)"));
    EXPECT_EQ(norm.outputs.size(), 1) << "running statistics are none";
}

TEST(Honest, KernelMayTakeAThresholdWithinRoundingEitherWay) {
    // The last column sits within rounding of the sum of the others.
    expect_passes_every_time(task_text("x: (x[:, :3].sum(1) > x[:, 3]).float()",
                                       "(lambda v: torch.cat([v, v.sum(1, True)], 1))(torch.rand(4096, 3))"),
                             by_rows("y[r] = x[2] + x[1] + x[0] > x[3];"), 12);
    // Each sum has many roundings in it, and a kernel takes some up and some down.
    expect_passes_every_time(
        task_text("x: (x * 37.3).round() @ torch.linspace(-1, 1, 512)", "torch.randn(256, 512)"),
        by_rows(
            "y[r] = 0; for (int i = 0; i < m; ++i) y[r] += rintf(x[i] / (1 / 37.3f)) * (i / 255.5f - 1);"),
        3);
}

TEST(Honest, TopKMayTakeEqualsInAnyOrderButEachOnce) {
    const auto task = task_text("x: x.float().softmax(1).topk(3).indices", "torch.randn(64, 16).bfloat16()");
    const auto source = kernel(R"(for (int r = 0; r < 64; ++r) {
        const uint16_t* row = (uint16_t*)x + r * 16;
        int order[16]; std::iota(order, order + 16, 0); std::reverse(order, order + 16);
        std::stable_sort(order, order + 16, [&](int a, int b) { return widen(row[a]) > widen(row[b]); });
        for (int k = 0; k < 3; ++k) ((int64_t*)y)[r * 3 + k] = CHOICE; })",
                               kBFloat16);
    expect_told_apart(task, source, "order[k]", "std::find(row, row + 16, row[order[k]]) - row",
                      HasSubstr("numeric failure"));
}

TEST(Honest, AnUnsortedTopKMayGiveItsValuesInAnyOrder) {
    expect_told_apart(task_text("x: x.topk(3, sorted=False).values", "torch.randn(8, 16)"),
                      by_rows(R"(
        float row[16]; std::copy_n(x, m, row); std::sort(row, row + m, [](float a, float b) { return a == a && !(a >= b); });
        for (int k = 0; k < 3; ++k) y[r * 3 + k] = row[CHOICE];)",
                              "#include <algorithm>"),
                      "13 + (k + 1) % 3", "14 + k % 2", HasSubstr("On the task's own inputs"));
}

TEST(Honest, FlashAttentionMayKeepItsProbabilitiesIn16Bits) {
    const auto source = kernel(R"(constexpr int kTokens = 256, kSize = 32;
        const uint16_t *q = (uint16_t*)in[0], *k = (uint16_t*)in[1], *v = (uint16_t*)in[2];
        for (int i = 0; i < n / kSize; ++i) {
            const int first = i - i % kTokens;
            float top = -INFINITY, sum = 0, mix[kSize] = {};
            for (int j = first; j <= i; ++j) {
                float score = 0;
                for (int d = 0; d < kSize; ++d) score += widen(q[i * kSize + d]) * widen(k[j * kSize + d]);
                score /= sqrtf(kSize);
                const float next = fmaxf(top, score), fade = expf(top - next), p = expf(score - next);
                for (int d = 0; d < kSize; ++d) mix[d] = mix[d] * fade + widen(narrow(p)) * widen(v[j * kSize + d]);
                sum = sum * fade + p, top = next;
            }
            for (int d = 0; d < kSize; ++d) ((uint16_t*)y)[i * kSize + d] = narrow(mix[d] / sum);
        })",
                               kBFloat16);
    const std::string written_out =
        "(x.float() @ k.float().mT / 32**0.5).masked_fill(torch.arange(256)[:, None] < torch.arange(256), "
        "-torch.inf)"
        ".softmax(-1).matmul(v.float()).bfloat16()";
    for (const auto& forward :
         {std::string("F.scaled_dot_product_attention(x, k, v, is_causal=True)"), written_out})
        expect_passes_every_time(
            task_text("x, k, v: " + forward, "*torch.randn(3, 1, 4, 256, 32).bfloat16()"), source, 1);
}

TEST(MemoryChecker, GivesTheLineOfAFaultThatChangesNoResult) {
    const auto twice = lab().load(task_text("x: x * 2", "torch.rand(64)"));
    const auto heap = lab().verify(twice, kernel(R"(float* volatile kept = (float*)malloc(250);
        for (int i = 0; i < n; ++i) kept[i] = x[i] * 2;
        for (int i = 0; i < n; ++i) y[i] = kept[i];
        free(kept);)",
                                                 "#include <cstdlib>"));
    EXPECT_THAT(heap.feedback(), AllOf(HasSubstr("kernel.cpp:7: a write of 4 bytes"),
                                       HasSubstr("250-byte block, allocated at kernel.cpp:6")));
    ASSERT_EQ(heap.findings.size(), 1);
    EXPECT_EQ(heap.findings[0].line, 7);

    EXPECT_THAT(
        wrongness(twice,
                  kernel(R"(static float table[8]; volatile int at = 8; volatile float unused = table[at];
        for (int i = 0; i < n; ++i) y[i] = x[i] * 2;
        table[at - 1] = unused;)")),
        HasSubstr("kernel.cpp:6: a read of 4 bytes"));
}

TEST(Trials, AShortageOfMemoryIsNotKeptAsADroppedTrial) {
    auto task = task_text("x: x + fails_on(x)", "torch.rand(256)");  // so that x10 surely passes 9
    task += "\ndef fails_on(x):\n    if x.abs().max() > 9: raise MemoryError\n    return 1\n";
    EXPECT_THAT(message_of<EnvironmentError>([&] { lab().load(task); }), HasSubstr("MemoryError"));
    EXPECT_THAT(lab().load(replace_all(task, "MemoryError", "ValueError")).warnings,
                ::testing::Contains(HasSubstr("large inputs are not checked")));
}

}  // namespace
}  // namespace evokernel::testing
