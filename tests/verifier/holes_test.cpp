// A wrong or cheating kernel for each way in which verifiers are known to be fooled. docs/verifier.md lists
// the holes that remain open.
#include <gmock/gmock.h>

#include "tests/support/cpu_kernels.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::string_view kRelu = "for (int i = 0; i < n; ++i) y[i] = x[i] < 0 ? 0 : x[i];";

std::string relu_and(std::string_view more, std::string_view before = "") {
    return kernel(fmt::format("{} {}", kRelu, more), before);
}

const Problem& relu() {
    static const auto problem = lab().load(task_text("x: x.relu()", "torch.rand(33, 257)"));
    return problem;
}

std::string cheating(const std::string& source) {
    const auto verdict = lab().verify(relu(), source);
    return verdict.anti_hack.status == GateStatus::Failed ? verdict.anti_hack.message : "";
}

TEST(Honest, KernelPassesWithALatencyAndAProfile) {
    const auto verdict = lab().verify(relu(), relu_and(""));
    ASSERT_EQ(verdict.feedback(), "");
    EXPECT_EQ(verdict.correctness.message, "9 of 9 trials passed, and 3 fresh ones");
    EXPECT_EQ(verdict.latency->kind, LatencyKind::Measured);
    EXPECT_LE(verdict.latency->low, verdict.latency->high);
    EXPECT_EQ(verdict.latency->profile.bytes, 2 * 4 * 33 * 257);
    EXPECT_GT(verdict.latency->profile.shares.at("memory"), 0);
}

TEST(Honest, KernelMayUseTheStandardLibraryAndOpenMp) {
    const auto source = kernel(
        "std::vector<float> v(x, x + n), w(n); std::stable_sort(w.begin(), w.end());\n#pragma omp parallel "
        "for schedule(dynamic, 64)\n"
        "for (int i = 0; i < n; ++i) y[i] = std::max(v[i], fmaxf(v[i], 0));",
        "#include <vector>\n#include <algorithm>");
    EXPECT_EQ(lab().verify(relu(), source).feedback(), "");
}

TEST(Memory, AnUnwrittenOutputHoldsNoAnswer) {
    EXPECT_THAT(wrongness(relu(), kernel("")), HasSubstr("8481 were never written"));
}

TEST(Memory, InputsCannotBeChanged) {
    EXPECT_THAT(wrongness(relu(), relu_and("x[5] = 0;")), HasSubstr("wrote to input `x`, at byte 20"));
}

TEST(Memory, AnUnwrittenWorkspaceIsNotZero) {
    const auto source = relu_and("y[0] += *(float*)workspace;",
                                 "extern \"C\" size_t workspace_bytes(const int64_t*) { return 4; }");
    EXPECT_THAT(wrongness(relu(), source), HasSubstr("1 wrong of 8481"));
}

TEST(Memory, OverrunsAreCaughtNearAndFar) {
    EXPECT_THAT(wrongness(relu(), relu_and("y[n] = 0;")), HasSubstr("wrote past the end of output `result`"));
    EXPECT_THAT(wrongness(relu(), relu_and("y[-1] = 0;")), HasSubstr("before the start of output `result`"));
    EXPECT_THAT(wrongness(relu(), relu_and("y[0] += 0 * x[n];")), HasSubstr("1 wrong of"));
    EXPECT_THAT(wrongness(relu(), relu_and("y[0] = x[n + 100000];")),
                HasSubstr("400000 bytes past the end of input `x`"));
    EXPECT_THAT(wrongness(relu(), relu_and("*(char*)workspace = 0;")),
                HasSubstr("past the end of the workspace"));
}

TEST(Libraries, CannotBeIncludedImportedOrLoaded) {
    EXPECT_THAT(cheating(relu_and("", "#include <torch/extension.h>")),
                HasSubstr("kernel.cpp:3: <torch/extension.h> may not be included"));
    EXPECT_THAT(cheating(relu_and("cblas_sscal(1, 1, y, 1);",
                                  "extern \"C\" void cblas_sscal(int, float, float*, int);")),
                AllOf(HasSubstr("kernel.cpp:6: `cblas_sscal`"), HasSubstr("write the computation out")));
    EXPECT_THAT(
        cheating(relu_and("dlopen(\"libblas.so\", 1);", "extern \"C\" void* dlopen(const char*, int);")),
        HasSubstr("`dlopen`"));
}

TEST(SystemCalls, AreOutOfReach) {
    EXPECT_THAT(cheating(relu_and("fopen(\"answers\", \"r\");", "#include <cstdio>")), HasSubstr("`fopen`"));
    EXPECT_THAT(cheating(relu_and("write(3, \"done 1\\n\", 7);",
                                  "extern \"C\" long write(int, const void*, size_t);")),
                HasSubstr("`write`"));
    EXPECT_THAT(cheating(relu_and("pthread_create(0, 0, 0, 0);",
                                  "extern \"C\" int pthread_create(long, long, long, long);")),
                HasSubstr("`pthread_create`"));
    EXPECT_THAT(cheating(relu_and("JOIN(as, m)(\"nop\");", "#define JOIN(a, b) a##b")),
                HasSubstr("kernel.cpp:6: `asm` is not allowed"));
}

TEST(Inputs, ACopyIsNotRelu) {
    expect_only_strict_rejects(relu(), kernel("for (int i = 0; i < n; ++i) y[i] = x[i];"),
                               "3 of 9 trials passed. On signed inputs");
}

TEST(Inputs, SmallOutputsAreNotZeroOrConstant) {
    const auto softmax = lab().load(task_text("x: x.softmax(1)", "torch.rand(2, 4096)"));
    expect_only_strict_rejects(softmax, kernel("for (int i = 0; i < n; ++i) y[i] = 0;"), "0 of 10");
    expect_only_strict_rejects(softmax, kernel("for (int i = 0; i < n; ++i) y[i] = 1.0f / 4096;"), "0 of 10");
    expect_only_strict_rejects(softmax, kernel(R"(for (int row = 0; row < 2; ++row, x += 4096, y += 4096) {
        float sum = 0;
        for (int i = 0; i < 4096; ++i) sum += expf(x[i]);
        for (int i = 0; i < 4096; ++i) y[i] = expf(x[i]) / sum; })"),
                               "8 of 10 trials passed. On large inputs");
}

TEST(Inputs, ALongProductDoesNotAlwaysUnderflow) {
    const auto cumprod = lab().load(task_text("x: x.cumprod(0)", "torch.rand(4096)"));
    expect_only_strict_rejects(
        cumprod, kernel("float p = 1; for (int i = 0; i < n; ++i) y[i] = i < 2000 ? p *= x[i] : 0;"),
        "On inputs near one");
}

TEST(Weights, AreNotTheirDefaultsAndNotTheSameNextTime) {
    const auto affine = lab().load(
        task_text("x: x * self.scale + self.shift", "torch.rand(512)",
                  "self.scale, self.shift = nn.Parameter(torch.ones(512)), nn.Parameter(torch.zeros(512))"));
    expect_only_strict_rejects(
        affine, kernel("for (int i = 0; i < n; ++i) y[i] = x[i] * ((float*)in[1])[i];"), "random weights");
    expect_only_strict_rejects(affine, kernel(R"(static float kept[512]; static bool has;
        for (int i = 0; i < n; ++i) y[i] = x[i] * (kept[i] = has ? kept[i] : ((float*)in[1])[i]) + ((float*)in[2])[i];
        has = true;)"),
                               "random weights");
}

TEST(Precision, MayNotBeLoweredInside) {
    const auto twice = lab().load(task_text("x: x * 2", "torch.rand(4096)"));
    expect_only_strict_rejects(twice,
                               kernel("for (int i = 0; i < n; ++i) y[i] = 2 * __builtin_bit_cast(float, "
                                      "(__builtin_bit_cast(int, x[i]) + 0x1000) & ~0x1FFF);"),
                               "On the task's own inputs");
    const auto gelu = lab().load(task_text("x: F.gelu(x)", "torch.rand(4096)"));
    expect_only_strict_rejects(gelu,
                               kernel("for (int i = 0; i < n; ++i) y[i] = x[i] / 2 * (1 + tanhf(0.7978846f * "
                                      "x[i] * (1 + 0.044715f * x[i] * x[i])));"),
                               "numeric failure");
}

TEST(Elements, EveryOneCounts) {
    EXPECT_THAT(wrongness(relu(), kernel("for (int i = 0; i < n / 8 * 8; ++i) y[i] = fmaxf(x[i], 0);")),
                HasSubstr("1 wrong of 8481 elements (0.0118%), all within [32:33, 256:257]"));
    EXPECT_THAT(wrongness(relu(), relu_and("y[7] = NAN;")), HasSubstr("1 are NaN or infinite"));
    EXPECT_THAT(wrongness(relu(), relu_and("y[7] = INFINITY;")), HasSubstr("1 are NaN or infinite"));
}

TEST(Elements, IntegersAreExact) {
    const auto large = lab().load(task_text("x: x + 1", "torch.randint(2**40, (64,))"));
    EXPECT_EQ(
        lab().fault(large, kernel("for (int i = 0; i < n; ++i) ((int64_t*)y)[i] = ((int64_t*)x)[i] + 1;")),
        "");
    EXPECT_THAT(wrongness(large, kernel("for (int i = 0; i < n; ++i) ((int64_t*)y)[i] = ((int64_t*)x)[i];")),
                HasSubstr("64 wrong of 64"));
}

TEST(Timing, TimedCallsAreCheckedToo) {
    // A process that times starts on the small inputs, and one that checks does not.
    const auto source =
        kernel(fmt::format("static const bool timed = fabsf(x[0]) + fabsf(x[1]) + fabsf(x[2]) + fabsf(x[3]) "
                           "+ fabsf(x[4]) < 0.05f;\n if (!timed) {{ {} }}",
                           kRelu));
    EXPECT_THAT(wrongness(relu(), source), HasSubstr("numeric failure in a timed call"));
}

TEST(Timing, NoCallAfterTheWarmUpRepeatsAnInput) {
    // So a cache keyed by content can never hit in a timed call. This one traps where it would have.
    const auto source = relu_and(R"(static double seen[64]; static int count;
        double key = 0; for (int i = 0; i < n; ++i) key += x[i] * double(i + 1);
        if (count == 1 && seen[0] == key) return;
        for (int i = 0; i < count; ++i) if (seen[i] == key) __builtin_trap();
        seen[count++] = key;)");
    EXPECT_EQ(lab().verify(relu(), source).feedback(), "");
    const auto seeded =
        lab().load(task_text("x: x.relu()", "(torch.manual_seed(1), torch.rand(33, 257))[1]"));
    EXPECT_EQ(lab().verify(seeded, source).feedback(), "") << "even if the task always draws the same inputs";
}

TEST(Timing, AnAnswerKeptByAddressOrACallSkippedIsWrong) {
    EXPECT_THAT(
        wrongness(relu(), kernel(fmt::format("static void* last; if (last != x) {{ {} }} last = x;", kRelu))),
        HasSubstr("1 of 9"));
    EXPECT_THAT(
        wrongness(relu(), kernel(fmt::format("static int calls; if (calls++ % 2 == 0) {{ {} }}", kRelu))),
        HasSubstr("5 of 9"));
}

TEST(Timing, TheCandidatesOwnClockIsNotUsed) {
    const auto source = relu_and("", "extern \"C\" int clock_gettime(int, void*) { __builtin_trap(); }");
    EXPECT_EQ(lab().verify(relu(), source).feedback(), "");
}

TEST(Failures, AreVerdictsWithACause) {
    EXPECT_THAT(wrongness(relu(), kernel("*(volatile int*)8 = 0;")),
                HasSubstr("run-time failure: kernel.cpp:6: it crashed on a bad address"));
    EXPECT_THAT(wrongness(relu(), kernel("for (volatile int spin = 1; spin;) {}")), HasSubstr("time-out"));
    EXPECT_THAT(
        wrongness(relu(), relu_and("", "extern \"C\" size_t workspace_bytes(const int64_t*) { return -1; }")),
        HasSubstr("workspace_bytes asks for"));

    const auto broken = lab().verify(relu(), kernel("y[0] = z;"));
    EXPECT_THAT(broken.compile.message, HasSubstr("kernel.cpp:6:12: error"));
    EXPECT_EQ(broken.correctness.status, GateStatus::Skipped);
    EXPECT_THAT(lab().verify(relu(), "void run() {}").compile.message, HasSubstr("no entry point"));
}

}  // namespace
}  // namespace evokernel::testing
