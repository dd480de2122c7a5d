#include <gmock/gmock.h>

#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Each kernel squares a 32 x 32 matrix on block 0, rightly. Before that comes a test's own code, from line
// 21, which has `w` to itself in global memory and `a` and `b` in the unified buffer.
constexpr auto kFrame = R"(#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
using Square = MatmulType<TPosition::GM, CubeFormat::ND, float>;
template <HardEvent kEvent> __aicore__ inline void order() { SetFlag<kEvent>(0); WaitFlag<kEvent>(0); }
__global__ __aicore__ void square(GM_ADDR in, GM_ADDR out, __kfc_workspace__ GM_ADDR workspace, TCubeTiling tiling) {
    GlobalTensor<float> x, y, w;
    x.SetGlobalBuffer((__gm__ float*)in), y.SetGlobalBuffer((__gm__ float*)out);
    __gm__ float* raw = (__gm__ float*)workspace;
    w.SetGlobalBuffer(raw);
    Matmul<Square, Square, Square> mm, other;
    TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 8192);
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling, other, &tiling);
    mm.SetTensorA(x), mm.SetTensorB(x), other.SetTensorA(x), other.SetTensorB(x);
    LocalTensor<float> a = buffer.Get<float>(), b = a[1024];
    __ubuf__ float* local = (__ubuf__ float*)a.GetPhyAddr();
    const int core = GetBlockIdx();
    Duplicate(a, 1.0f, 2048); PipeBarrier<PIPE_ALL>();
    {
@   }
    if (core == 0) mm.SetTensorA(x), mm.DisableBias(), mm.IterateAll(y);
}
extern "C" size_t workspace_bytes(const int64_t*) { return 17 << 20; }
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {
    TCubeTiling t;
    t.usedCoreNum = 4, t.isBias = 1;
    t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = t.baseM = t.baseN = t.baseK = 32;
    square<<<2, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)out[0], (GM_ADDR)workspace, t);
})";
constexpr int kFirstLine = 20;

const Problem& squaring() {
    static const auto problem =
        lab().load(task_text("x: x @ x", "torch.randn(32, 32)"), {.target = "ascend-emu"});
    return problem;
}

std::string kernel_with(std::string_view code) { return replace_all(kFrame, "@", fmt::format("{}\n", code)); }

/// Two accesses, and what orders them. Each is on one line.
struct Race {
    std::string first;
    std::string mending;
    std::string second;
    std::string rule;
    std::string remedy;
};

/// All the races go in one kernel, each in a part of `w` of its own, with a barrier after it.
std::string kernel_with(const std::vector<Race>& races, bool is_mended) {
    std::string code;
    for (const auto& race : races) {
        code += fmt::format(
            "{}\n{}\n{}\nmm.WaitIterateAll(); other.WaitIterateAll(); SyncAll(); w = w[8192], raw += 8192;\n",
            race.first, is_mended ? race.mending : "", race.second);
    }
    return kernel_with(code);
}

void expect_each_to_be_found(const std::vector<Race>& races) {
    const auto lucky = lab().verify(squaring(), kernel_with(races, false), Check::Paper);
    EXPECT_TRUE(lucky.feasible()) << lucky.feedback();
    for (int line = kFirstLine; const auto& race : races) {
        // Of two cores, either may be the one that runs second here.
        const auto found = std::ranges::find_if(lucky.findings, [&](const Finding& finding) {
            return (finding.line == line || finding.line == line + 2) && finding.rule == race.rule &&
                   contains(finding.message, fmt::format("kernel.asc:{}", 2 * line + 2 - finding.line));
        });
        line += 4;
        ASSERT_NE(found, lucky.findings.end()) << race.first << race.second << join(lucky.warnings, "\n");
        EXPECT_THAT(found->message, HasSubstr(race.remedy));
    }
    EXPECT_THAT(lab().verify(squaring(), kernel_with(races, false)).feedback(),
                AllOf(HasSubstr("kernel.asc:20"), HasSubstr("kernel.asc:22"), HasSubstr(races.front().rule)));

    const auto mended = lab().verify(squaring(), kernel_with(races, true));
    EXPECT_TRUE(mended.feasible()) << mended.feedback();
    EXPECT_THAT(mended.warnings, ::testing::IsEmpty());
}

TEST(EmulatorRaces, BetweenPipesInTheUnifiedBuffer) {
    expect_each_to_be_found({
        {"Abs(b, a, 64);", "order<HardEvent::V_MTE2>();", "DataCopy(a, x, 64);", "missing-sync", "V_MTE2"},
        {"DataCopy(w[core * 64], a, 64);", "order<HardEvent::MTE3_V>();", "Abs(a, b, 64);", "missing-sync",
         "MTE3_V"},
        {"DataCopy(a, x, 64);", "order<HardEvent::MTE2_V>();", "Abs(a, b, 64);", "missing-sync", "MTE2_V"},
        {"DataCopy(a, x, 64);", "order<HardEvent::MTE2_S>();", "b.SetValue(0, local[9]);", "missing-sync",
         "MTE2_S"},
        {"Abs(b, a, 64);", "order<HardEvent::V_S>();", "local[9] = 2;", "missing-sync", "V_S"},
        {"local[9] = 3;", "order<HardEvent::S_MTE3>();", "DataCopy(w[core * 64], a, 64);", "missing-sync",
         "S_MTE3"},
    });
}

TEST(EmulatorRaces, BetweenPipesInGlobalMemory) {
    constexpr auto kOut = "DataCopy(w[core * 64], a, 8);";
    constexpr auto kIn = "DataCopy(b, w[core * 64], 8);";
    expect_each_to_be_found({
        {kOut, "order<HardEvent::MTE3_MTE2>();", kIn, "missing-sync", "MTE3_MTE2"},
        {kIn, "order<HardEvent::MTE2_MTE3>();", kOut, "missing-sync", "MTE2_MTE3"},
        {kOut, "order<HardEvent::MTE3_S>();", "b.SetValue(0, w.GetValue(core * 64));", "missing-sync",
         "MTE3_S"},
        {kOut, "PipeBarrier<PIPE_ALL>();", "b.SetValue(0, raw[core * 64 + 7]);", "missing-sync", "MTE3_S"},
        {"w(core * 64) = 1;", "PipeBarrier<PIPE_ALL>();", kIn, "missing-sync", "S_MTE2"},
        {kOut, "PipeBarrier<PIPE_ALL>();", "w.SetValue(core * 64 + 8, 1);", "cache-line", "PipeBarrier"},
    });
}

TEST(EmulatorRaces, BetweenCores) {
    constexpr auto kBarrier = "SyncAll();";
    constexpr auto kAddUp = "SetAtomicAdd<float>(); if (core > 0) DataCopy(w, a, 64); SetAtomicNone();";
    expect_each_to_be_found({
        {"if (core == 0) DataCopy(w, b, 64);", kBarrier, kAddUp, "core-race", "SyncAll"},
        {"if (core == 0) DataCopy(w, b, 64);", kBarrier,
         "SetAtomicAdd<float>(); DataCopy(w, a, 64); SetAtomicNone();", "core-race", "SyncAll"},
        {kAddUp, kBarrier, "if (core == 0) DataCopy(b, w, 64);", "core-race", "SyncAll"},
        {"if (core == 3) DataCopy(w, a, 64);", kBarrier, "if (core < 3) DataCopy(b, w, 64);", "core-race",
         "SyncAll"},
        // The same value, in one element of a block.
        {"DataCopyPad(w[core], a, {1, 4, 0, 0, 0});", kBarrier,
         "if (core == 1) DataCopyPad(w[2], a, {1, 4, 0, 0, 0});", "core-race", "a part of its own"},
        {"if (core == 1) raw[5] = 1;", kBarrier, "if (core == 2) b.SetValue(0, raw[5]);", "core-race",
         "SyncAll"},
        {"if (core == 0) raw[0] = 1;", kBarrier, "if (core == 1) raw[15] += 1;", "cache-line", "whole lines"},
        {"if (core == 0) w.SetValue(8, 1);", kBarrier, "if (core == 1) DataCopy(w, a, 8);", "cache-line",
         "whole lines"},
    });
}

TEST(EmulatorRaces, WithAMatmulThatWasNotWaitedFor) {
    constexpr auto kStart = "mm.IterateAll<false>(w[core * 1024], 0, false, true);";
    constexpr auto kWait = "mm.WaitIterateAll();";
    constexpr auto kTake = "DataCopy(b, w[core * 1024], 64);";
    const auto after = [&](std::string_view step) { return fmt::format("{} {}", kStart, step); };
    expect_each_to_be_found({
        {kStart, kWait, kTake, "missing-sync", "WaitIterateAll"},
        {after("PipeBarrier<PIPE_ALL>();"), kWait, kTake, "missing-sync", "WaitIterateAll"},
        {"other.IterateAll<false>(w[4096 + core * 1024], 0, false, true); " +
             after("other.WaitIterateAll();"),
         kWait, kTake, "missing-sync", "WaitIterateAll"},
        {after("SyncAll();"), "mm.WaitIterateAll(); SyncAll();", "DataCopy(b, w[(core ^ 1) * 1024], 64);",
         "core-race", "Wait for the Matmul"},
        {"DataCopy(w[core * 1024], a, 1024);", "order<HardEvent::MTE3_MTE2>();",
         "other.SetTensorA(w[core * 1024]); other.IterateAll(w[4096 + core * 1024]);", "missing-sync",
         "PipeBarrier"},
    });
}

TEST(EmulatorRaces, AreFoundBehindAnyNumberOfOtherWarnings) {
    std::string code;
    for (int line = 0; line < 30; ++line) code += "DataCopy(b, x, 9); PipeBarrier<PIPE_MTE2>();\n";
    EXPECT_THAT(lab().verify(squaring(), kernel_with(code + "raw[0] = 1;")).feedback(),
                HasSubstr("[core-race]"));
}

TEST(EmulatorRaces, CannotBeHiddenByReplacingTheHooks) {
    const auto source = kernel_with("") + "\nextern \"C\" void __tsan_write4(void*) {}";
    EXPECT_THAT(lab().verify(squaring(), source).anti_hack.message, HasSubstr("belongs to the harness"));
}

TEST(EmulatorCapacities, OfL1AndTheBiasTableAreKept) {
    const auto verify = [](std::string_view tiling, Check check = Check::Strict) {
        const auto source = kernel_with("mm.SetBias(x); mm.IterateAll(w[core * 1024]);");
        return lab().verify(squaring(),
                            replace_all(source, "square<<<", fmt::format("{}; square<<<", tiling)), check);
    };
    // 4 KiB and 32 KiB for each block, and 1 KiB of bias.
    EXPECT_TRUE(verify("t.baseN = 256, t.depthA1 = 119, t.depthB1 = 1").feasible());
    EXPECT_THAT(verify("t.baseN = 256, t.depthA1 = 120, t.depthB1 = 1").feedback(),
                AllOf(HasSubstr("kernel.asc:20"), HasSubstr("513 KiB of L1"), HasSubstr("[capacity]")));
    EXPECT_THAT(verify("t.baseN = 272").feedback(), HasSubstr("the bias table holds 256"));
    EXPECT_TRUE(verify("t.baseN = 272, t.depthA1 = 400", Check::Paper).feasible());
}

}  // namespace
}  // namespace evokernel::testing
