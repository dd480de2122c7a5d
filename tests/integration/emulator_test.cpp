#include <gmock/gmock.h>

#include "core/verify/kernel_process.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Doubles 8 blocks of 16 tiles of 1024 elements. Tests change one line of it at a time.
constexpr auto kDouble = R"(#include "kernel_operator.h"
using namespace AscendC;
constexpr int kBlocks = 8, kTile = 1024, kBuffers = 1, kTotal = 8 * 16 * 1024;

extern "C" __global__ __aicore__ void twice(GM_ADDR from, GM_ADDR to) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)from);
    y.SetGlobalBuffer((__gm__ float*)to);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbound;
    TQue<TPosition::VECOUT, 1> outbound;
    pipe.InitBuffer(inbound, kBuffers, kTile * 4);
    pipe.InitBuffer(outbound, kBuffers, kTile * 4);
    for (int at = GetBlockIdx() * kTile; at < kTotal; at += GetBlockNum() * kTile) {
        LocalTensor<float> a = inbound.AllocTensor<float>();
        DataCopy(a, x[at], kTile);
        inbound.EnQue(a);
        a = inbound.DeQue<float>();
        LocalTensor<float> b = outbound.AllocTensor<float>();
        Add(b, a, a, kTile);
        inbound.FreeTensor(a);
        outbound.EnQue(b);
        b = outbound.DeQue<float>();
        DataCopy(y[at], b, kTile);
        outbound.FreeTensor(b);
    }
}

extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    twice<<<kBlocks, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)out[0]);
})";

Problem doubling(const std::string& chip = "") {
    return lab().load(task_text("x: x + x", "torch.rand(8 * 16 * 1024)"),
                      {.target = "ascend-emu", .chip = chip});
}

std::string edited(std::string_view line, std::string_view replacement) {
    EXPECT_THAT(kDouble, HasSubstr(std::string(line)));
    return replace_all(kDouble, line, replacement);
}

Verdict verify_with(std::string_view line, std::string_view replacement) {
    static const auto problem = doubling();
    return lab().verify(problem, edited(line, replacement), Check::Paper);
}

/// The outcome, and each finding's line and rule: "feasible, 20 overlap?". A question mark is for a warning.
std::string summary_with(std::string_view line, std::string_view replacement) {
    const auto verdict = verify_with(line, replacement);
    EXPECT_EQ(verdict.compile.status, GateStatus::Passed) << verdict.feedback();
    std::string summary(name_of(verdict.outcome()));
    for (const auto& finding : verdict.findings)
        summary += fmt::format(", {} {}{}", finding.line, finding.rule, finding.is_warning ? "?" : "");
    return summary;
}

std::string fault_with(std::string_view line, std::string_view replacement) {
    return verify_with(line, replacement).feedback();
}

Latency latency_with(std::string_view line, std::string_view replacement) {
    return verify_with(line, replacement).latency.value();
}

constexpr auto kAdd = "Add(b, a, a, kTile);";            // line 20
constexpr auto kCopyOut = "DataCopy(y[at], b, kTile);";  // line 24

TEST(Emulator, GivesTheSameModelledLatencyEveryTime) {
    const auto first = latency_with(kAdd, kAdd);
    EXPECT_EQ(first.kind, LatencyKind::Modelled);
    EXPECT_EQ(first.profile.bottleneck, "cores");
    EXPECT_EQ(latency_with(kAdd, kAdd).microseconds, first.microseconds);
}

TEST(Emulator, RewardsWhatTheHardwareRewards) {
    const double plain = latency_with(kAdd, kAdd).microseconds;
    EXPECT_GT(latency_with("kBlocks = 8", "kBlocks = 1").microseconds, 4 * plain);
    EXPECT_LT(latency_with("kTile = 1024", "kTile = 4096").microseconds, plain);
    EXPECT_LT(latency_with("kBuffers = 1", "kBuffers = 2").microseconds, plain);

    const auto scalar =
        latency_with(kAdd, "for (int i = 0; i < kTile; ++i) b.SetValue(i, 2 * a.GetValue(i));");
    EXPECT_GT(scalar.microseconds, 20 * plain);
    EXPECT_EQ(scalar.profile.bottleneck, "scalar");
}

TEST(Emulator, ChargesForPlainCppInAKernel) {
    const auto raw = latency_with("TPipe pipe;",
                                  "for (int i = GetBlockIdx(); i < kTotal; i += kBlocks) ((float*)to)[i] = 2 "
                                  "* ((float*)from)[i];\n return; TPipe pipe;");
    EXPECT_GT(raw.microseconds, 3 * latency_with(kAdd, kAdd).microseconds);
}

TEST(Emulator, SaysWhereTheTimeGoes) {
    const auto latency = latency_with(kAdd, "for (int i = 0; i < 50; ++i) Add(b, a, a, kTile);");
    const auto& profile = latency.profile;
    const auto hottest =
        std::ranges::max_element(profile.line_cycles, {}, [](const auto& each) { return each.second; });
    EXPECT_EQ(hottest->first, "kernel.asc:20");
    EXPECT_GT(profile.shares.at("vector"), profile.shares.at("copy_in"));
    EXPECT_THAT(profile.diagnosis, HasSubstr("48 vector cores"));

    const auto first_of = [&](const char* pipe) {
        return *std::ranges::find(profile.timeline, pipe, &PipeSpan::pipe);
    };
    EXPECT_EQ(first_of("copy_in").place, "kernel.asc:16");
    EXPECT_GE(first_of("vector").start_us, first_of("copy_in").end_us);
    EXPECT_LT(profile.timeline.size(), 300);
}

TEST(Emulator, ModelsTheChipThatTheProblemNames) {
    const auto slower = lab().verify(doubling("ascend910b4"), kDouble, Check::Paper).latency.value();
    EXPECT_EQ(slower.device, "Ascend 910B4 (emulated)");
    EXPECT_GT(slower.microseconds, latency_with(kAdd, kAdd).microseconds);
    EXPECT_EQ(hardware_for({.target = "ascend-emu", .chip = "910B3"}).cores, 40);
    EXPECT_THAT(message_of<InputError>([] { hardware_for({.target = "ascend-emu", .chip = "310P"}); }),
                HasSubstr("the chips are: 910B1, 910B2, 910B2C, 910B3, 910B4"));
}

TEST(Emulator, EstimatesFromASampleOfTheBlocks) {
    const auto estimate = [](const Problem& problem, const std::string& source) {
        return estimate_latency(lab().sandbox, {}, problem, lab().toolchain.build(problem, source).value());
    };
    auto problem = doubling();
    const auto small = estimate(problem, kDouble);
    EXPECT_NEAR(small.microseconds, latency_with(kAdd, kAdd).microseconds, 1e-3);
    EXPECT_THAT(small.profile.diagnosis, HasSubstr("Estimated from 3 of 8 blocks"));

    problem.inputs[0].shape = problem.outputs[0].shape = {1 << 30};
    const auto large =
        estimate(problem, edited("kBlocks = 8, kTile = 1024, kBuffers = 1, kTotal = 8 * 16 * 1024",
                                 "kBlocks = 48, kTile = 8192, kBuffers = 2, kTotal = 1 << 30"));
    EXPECT_EQ(large.profile.bottleneck, "memory");
    EXPECT_NEAR(static_cast<double>(problem.bytes()) / large.microseconds, 1.5e6, 0.2e6);
}

TEST(Emulator, FaultsWhereTheHardwareDoes) {
    EXPECT_THAT(fault_with("kBuffers = 1", "kBuffers = 40"),
                AllOf(HasSubstr("kernel.asc:20: Add's destination is out of bounds in the unified buffer"),
                      HasSubstr("exceeds the capacity")));
    EXPECT_EQ(summary_with("y[at], b", "y[at + 512], b"), "infeasible, 24 global-bounds");
    EXPECT_EQ(summary_with("y[at], b", "x[at], b"), "infeasible, 24 read-only");
    EXPECT_EQ(summary_with(kAdd, "Add(b, a[1], a, 8);"), "infeasible, 20 alignment");
    EXPECT_EQ(summary_with(kAdd, "Cast(b, a, RoundMode::CAST_NONE, 8);"), "infeasible, 20 cast-mode");
}

TEST(Emulator, OnlyThePapersCheckForgivesAWriteIntoPaddingOrOverAllocation) {
    for (const auto& [slip, rule] : {std::pair{"y.SetValue(kTotal, 0.0f);", "[padding-write]"},
                                     {"TBuf<> spare; pipe.InitBuffer(spare, 190 * 1024);", "[capacity]"}}) {
        const auto line = fmt::format("{} if (at == 0) {{ {} }}", kAdd, slip);
        EXPECT_TRUE(verify_with(kAdd, line).feasible());
        EXPECT_THAT(lab().verify(doubling(), edited(kAdd, line)).feedback(), HasSubstr(rule));
    }
}

TEST(Emulator, WarnsOfWhatPassesOnlyByLuck) {
    EXPECT_EQ(summary_with(kAdd, "Add(b, a, a, kTile); Abs(b[kTile], a, 8);"),
              "feasible, 20 tensor-overrun?");
    EXPECT_EQ(summary_with(kAdd, "Add(b, a, a, kTile); x.GetValue(kTotal + 3);"),
              "feasible, 20 global-overrun?");
    EXPECT_EQ(summary_with(kAdd, "Muls(b, b, 0.0f, kTile); Axpy(b, a, 2.0f, kTile);"),
              "feasible, 20 unwritten?");
    EXPECT_EQ(summary_with(kAdd, "Add(b, a, a, kTile); Abs(a[8], a, 512);"), "feasible, 20 overlap?");
}

TEST(Emulator, ExplainsAWrongResultByItsWarnings) {
    EXPECT_THAT(fault_with("y[at], b, kTile", "y[at], b, kTile - 1"),
                AllOf(HasSubstr("1024 wrong of"),
                      HasSubstr("A possible cause: kernel.asc:24: DataCopy is asked for")));
    EXPECT_THAT(fault_with(kCopyOut, "DataCopyPad(y[at], b, {1, 4 * (kTile - 1), 0, 0, 0});"),
                HasSubstr("128 wrong of"));
    EXPECT_EQ(summary_with(kAdd, "Add(b, a, a, 64, 256 + 8, {});"),
              "infeasible, 20 repeat-wrap?, 24 unwritten?");
}

TEST(Emulator, ReportsWhatWouldHang) {
    EXPECT_EQ(summary_with("inbound.FreeTensor(a);", ""), "infeasible, 15 deadlock");
    EXPECT_EQ(summary_with("inbound.EnQue(a);", ""), "infeasible, 18 deadlock");
    EXPECT_EQ(summary_with(kAdd, "WaitFlag<HardEvent::V_S>(EVENT_ID0);"), "infeasible, 20 deadlock");
    EXPECT_EQ(summary_with(kAdd, "inbound.FreeTensor(a);"), "infeasible, 21 queue");
    EXPECT_EQ(summary_with(kAdd, "Add(b, a, a, kTile); if (GetBlockIdx() > 0) SyncAll();"),
              "infeasible, 20 deadlock");
}

TEST(Emulator, FindsMissingSynchronisationBetweenPipes) {
    constexpr auto kHandOver = "inbound.EnQue(a);\n        a = inbound.DeQue<float>();";
    EXPECT_THAT(fault_with(kHandOver, "\n"),
                AllOf(HasSubstr("kernel.asc:20: Add reads its source before DataCopy at kernel.asc:16"),
                      HasSubstr("SetFlag<HardEvent::MTE2_V>")));
    EXPECT_EQ(summary_with(kHandOver, "SetFlag<HardEvent::MTE2_V>(0);\n WaitFlag<HardEvent::MTE2_V>(0);"),
              "feasible");
    EXPECT_EQ(summary_with(kHandOver, "a.GetValue(0);\n"), "feasible");
    EXPECT_EQ(summary_with(kCopyOut, "DataCopy(y[at], b, kTile); Abs(b, b, 8);"),
              "feasible, 24 missing-sync?");
}

TEST(Emulator, FindsCoresThatUndoEachOthersWrites) {
    const auto interleaved = [](int run) {
        return summary_with(
            "TPipe pipe;", fmt::format("for (int i = 0; i < kTotal; ++i) if (i / {} % kBlocks == "
                                       "GetBlockIdx()) y.SetValue(i, 2 * x.GetValue(i)); return; TPipe pipe;",
                                       run));
    };
    EXPECT_EQ(interleaved(4), "infeasible, 9 cache-line");
    EXPECT_EQ(interleaved(16), "feasible");
    // Block 0 runs first here, but on a device its last write lands after block 1's first.
    EXPECT_EQ(
        summary_with(kCopyOut,
                     "DataCopy(y[at], b, kTile); if (at == kTotal - 8 * kTile) DataCopy(y[kTile], b, 8);"),
        "infeasible, 24 core-race?");
}

TEST(Emulator, HoldsEveryBlockAtSyncAll) {
    const auto reading_a_neighbour = [](const std::string& barrier) {
        return summary_with(kCopyOut, "DataCopy(y[at], b, kTile); " + barrier +
                                          " int next = (at / kTile ^ 1) * kTile;"
                                          " ascendc_assert(y.GetValue(next) == 2 * x.GetValue(next));");
    };
    EXPECT_EQ(reading_a_neighbour("SyncAll();"), "feasible");
    EXPECT_EQ(reading_a_neighbour(""), "infeasible, 24 trap");
}

TEST(Emulator, HasOnlyTheRealSignatures) {
    for (const auto* call :
         {"Subs(b, a, 1.0f, kTile);", "Muls(b, a, 2, kTile);", "ReduceSum(b, a, kTile);",
          "float e = expf(1.0f);", "auto w = a.ReinterpretCast<bfloat16_t>(); Add(w, w, w, 8);",
          "b.SetValue(0, (float)a.ReinterpretCast<bfloat16_t>().GetValue(0));",
          "Cast(b.ReinterpretCast<int8_t>(), a, RoundMode::CAST_RINT, 8);",
          "TBuf<> t; pipe.InitBuffer(t, 1, 32);"}) {
        EXPECT_EQ(verify_with(kAdd, call).compile.status, GateStatus::Failed) << call;
    }
}

TEST(Emulator, GivesNoVerdictOnARealCallThatItLacks) {
    for (const auto* call :
         {"RpSort16(b, a, 1);", "AscendC::SetNextTaskStart();", "TSCM<TPosition::GM, 1> l1;"}) {
        const auto verdict = verify_with(kAdd, call);
        EXPECT_EQ(verdict.outcome(), Outcome::Undecided) << call;
        EXPECT_THAT(verdict.compile.message + verdict.correctness.message, HasSubstr("not emulated"));
    }
}

TEST(Emulator, ReportsTheSlowestCall) {
    const auto quick_at_first =
        latency_with("twice<<<kBlocks,", "static int calls; twice<<<calls++ == 0 ? 48 : 1,");
    EXPECT_EQ(quick_at_first.microseconds, latency_with("twice<<<kBlocks,", "twice<<<1,").microseconds);
}

TEST(Emulator, KeepsHostCodeFromDoingTheWork) {
    const std::string launch = "twice<<<kBlocks, nullptr, stream>>>";
    EXPECT_THAT(verify_with(launch, "if (false) " + launch).anti_hack.message,
                HasSubstr("launched no kernel"));
    EXPECT_THAT(verify_with(launch, "*(float*)out[0] = 1; " + launch).anti_hack.message,
                HasSubstr("host code touched the data of output"));
    EXPECT_THAT(verify_with(launch, "if (*(volatile float*)in[0] < 9e9f) " + launch).anti_hack.message,
                HasSubstr("host code touched the data of input"));
    EXPECT_THAT(fault_with(launch, "twice"), HasSubstr("host code cannot call this function"));
}

}  // namespace
}  // namespace evokernel::testing
