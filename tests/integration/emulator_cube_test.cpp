#include <gmock/gmock.h>

#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// The cube core multiplies at its own level, and each of its two vector cores finishes half of the result.
constexpr auto kMixed = R"(#include "kernel_operator.h"
using namespace AscendC;
template <HardEvent kEvent> __aicore__ inline void order() { SetFlag<kEvent>(0); WaitFlag<kEvent>(0); }
__global__ __aicore__ void fused(GM_ADDR first, GM_ADDR second, GM_ADDR out, GM_ADDR workspace) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    GlobalTensor<half> x, y;
    GlobalTensor<float> sums, z;
    x.SetGlobalBuffer((__gm__ half*)first), y.SetGlobalBuffer((__gm__ half*)second);
    sums.SetGlobalBuffer((__gm__ float*)workspace), z.SetGlobalBuffer((__gm__ float*)out);
    TPipe pipe;
    if ASCEND_IS_AIC {
        TBuf<TPosition::A1> l1; TBuf<TPosition::A2> l0a; TBuf<TPosition::B2> l0b; TBuf<TPosition::CO1> l0c;
        pipe.InitBuffer(l1, 4096), pipe.InitBuffer(l0a, 2048), pipe.InitBuffer(l0b, 2048), pipe.InitBuffer(l0c, 4096);
        LocalTensor<half> staged = l1.Get<half>(), left = l0a.Get<half>(), right = l0b.Get<half>();
        LocalTensor<float> product = l0c.Get<float>();
        DataCopy(staged, x, Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
        DataCopy(staged[1024], y, Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
        order<HardEvent::MTE2_MTE1>();
        for (int i = 0; i < 2; ++i) LoadData(left[i * 512], staged[i * 256], LoadData2DParams(0, 2, 2, 0, 0, false, 0));
        LoadData(right, staged[1024], LoadData2DParams(0, 4, 1, 0, 0, false, 0));
        order<HardEvent::MTE1_M>();
        Mmad(product, left, right, MmadParams(32, 32, 32, 0, false, true));
        order<HardEvent::M_FIX>();
        Fixpipe(sums, product, FixpipeParamsV220(32, 32, 32, 32, false));
        CrossCoreSetFlag<2, PIPE_FIX>(3);
    }
    if ASCEND_IS_AIV {
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2048);
        LocalTensor<float> part = buffer.Get<float>();
        CrossCoreWaitFlag(3);
        DataCopy(part, sums[GetSubBlockIdx() * 512], 512);
        order<HardEvent::MTE2_V>();
        Relu(part, part, 512);
        order<HardEvent::V_MTE3>();
        DataCopy(z[GetSubBlockIdx() * 512], part, 512);
    }
}
extern "C" size_t workspace_bytes(const int64_t*) { return 4096; }
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {
    fused<<<1, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)in[1], (GM_ADDR)out[0], (GM_ADDR)workspace);
})";

// Sorts four runs of 32 and merges them.
constexpr auto kSorting = R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void sorted(GM_ADDR in, GM_ADDR out) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)in), y.SetGlobalBuffer((__gm__ float*)out);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 4096);
    LocalTensor<float> values = buffer.Get<float>(), runs = values[256], merged = values[512];
    LocalTensor<uint32_t> places = values[128].ReinterpretCast<uint32_t>();
    DataCopy(values, x, 128);
    CreateVecIndex(places.ReinterpretCast<int32_t>(), 0, 128);
    PipeBarrier<PIPE_ALL>();
    Sort32(runs, values, places, 4);
    const uint16_t lengths[4] = {32, 32, 32, 32};
    MrgSort(merged, MrgSortSrcList<float>(runs, runs[64], runs[128], runs[192]), MrgSort4Info(lengths, false, 15, 1));
    Extract(values, places, merged, 4);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, values, 128);
}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    sorted<<<1, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)out[0]);
})";

struct Fault {
    const char* sound;
    const char* faulty;
    const char* said;
};

void expect_faults(const Problem& problem, const std::string& kernel, std::initializer_list<Fault> faults) {
    EXPECT_EQ(lab().fault(problem, kernel), "");
    for (const auto& [sound, faulty, said] : faults) {
        ASSERT_THAT(kernel, HasSubstr(sound));
        const auto verdict = lab().verify(problem, replace_all(kernel, sound, faulty));
        EXPECT_FALSE(verdict.feasible()) << sound;
        EXPECT_THAT(verdict.feedback() + join(verdict.warnings, "\n"), HasSubstr(said)) << sound;
    }
}

const Problem& rectified_product() {
    static const auto problem =
        lab().load(task_text("x, y: (x.float() @ y.float().T).relu()",
                             "torch.randn(32, 32).half(), torch.randn(32, 32).half()"),
                   {.target = "ascend-emu"});
    return problem;
}

const Problem& sorting() {
    static const auto problem = lab().load(task_text("x: x.sort(descending=True).values", "torch.randn(128)"),
                                           {.target = "ascend-emu"});
    return problem;
}

TEST(EmulatorCube, ChecksEachOfTheCubesPipesAndMemories) {
    expect_faults(rectified_product(), kMixed,
                  {{"order<HardEvent::MTE2_MTE1>();", "", "MTE2_MTE1"},
                   {"order<HardEvent::MTE1_M>();", "", "MTE1_M"},
                   {"order<HardEvent::M_FIX>();", "", "M_FIX"},
                   {"InitBuffer(l0a, 2048)", "InitBuffer(l0a, 70000)", "[capacity]"},
                   {"LoadData2DParams(0, 4, 1,", "LoadData2DParams(0, 200, 1,", "bounds]"},
                   {"LoadData2DParams(0, 4, 1,", "LoadData2DParams(0, 3, 1,", "[unwritten]"},
                   {"Mmad(product, left, right", "Mmad(product, right, left", "[position]"},
                   {"V220(32, 32, 32, 32,", "V220(32, 32, 32, 640,", "[global-bounds]"}});
}

TEST(EmulatorCube, ChecksTheOrderOfProductsAndTheirUnitFlags) {
    const auto twice =
        replace_all(replace_all(kMixed, "order<HardEvent::M_FIX>();",
                                "PipeBarrier<PIPE_M>(); Mmad(product, left, right, MmadParams(32, 32, 32, 0, "
                                "false, false)); order<HardEvent::M_FIX>();"),
                    "Relu(part, part, 512);", "Muls(part, part, 0.5f, 512); Relu(part, part, 512);");
    expect_faults(rectified_product(), twice,
                  {{"PipeBarrier<PIPE_M>();", "", "PIPE_M>"},
                   {"32, 0, false,", "32, 3, false,", "[deadlock]"},
                   {"32, 0, false,", "32, 1, false,", "[flag]"}});
}

TEST(EmulatorCube, WarnsOfCopiesThatOvertakeAndOfFlagsLeftSet) {
    constexpr auto kFirstCopy = "DataCopy(staged, x,";
    const auto after_copy = [&](std::string_view barrier) {
        return replace_all(kMixed, kFirstCopy,
                           fmt::format("DataCopy(staged, y, 1024); {} {}", barrier, kFirstCopy));
    };
    EXPECT_THAT(lab().fault(rectified_product(), after_copy("")), HasSubstr("[copy-order]"));
    EXPECT_EQ(
        lab().fault(rectified_product(), after_copy("PipeBarrier<PIPE_MTE2>(); DumpTensor(staged, 0, 8);")),
        "");
    EXPECT_THAT(
        lab().fault(rectified_product(),
                    replace_all(kMixed, "PIPE_FIX>(3);", "PIPE_FIX>(3); CrossCoreSetFlag<2, PIPE_FIX>(5);")),
        HasSubstr("still set"));
}

TEST(EmulatorCube, FindsRacesAndDeadlocksBetweenTheHalves) {
    expect_faults(rectified_product(), kMixed,
                  {{"CrossCoreWaitFlag(3);", "", "[core-race]"},
                   {"CrossCoreSetFlag<2, PIPE_FIX>", "CrossCoreSetFlag<2, PIPE_MTE2>", "[core-race]"},
                   {"CrossCoreWaitFlag(3);", "CrossCoreWaitFlag(4);", "[deadlock]"}});
}

TEST(EmulatorCube, ProfilesBothHalves) {
    const auto verdict = lab().verify(rectified_product(), kMixed);
    ASSERT_TRUE(verdict.feasible()) << verdict.feedback();
    const auto& profile = verdict.latency.value().profile;
    for (const auto* pipe : {"cube", "cube_load", "cube_store", "vector"})
        EXPECT_GT(profile.shares.at(pipe), 0) << pipe;
    EXPECT_LT(profile.figures.at("lower bound (us)"), verdict.latency.value().microseconds);
}

TEST(EmulatorSorting, ChecksItsOperands) {
    expect_faults(sorting(), kSorting,
                  {{"false, 15, 1", "false, 5, 1", "validBit"},
                   {"MrgSort(merged,", "MrgSort(runs,", "[overlap]"},
                   {"Sort32(runs, values, places, 4)", "Sort32(runs, values, places, 3)", "[unwritten]"},
                   {"Sort32(runs, values,", "Sort32(runs[1], values,", "[alignment]"},
                   {"128);\n    PipeBarrier<PIPE_ALL>();", "128);", "MTE2_V"}});
}

TEST(EmulatorCopies, OutToOnePlaceNeedABarrier) {
    const auto twice =
        replace_all(kSorting, "DataCopy(y, values, 128);",
                    "DataCopy(y, runs, 128); PipeBarrier<PIPE_MTE3>(); DataCopy(y, values, 128);");
    expect_faults(sorting(), twice, {{"PipeBarrier<PIPE_MTE3>();", "", "[copy-order]"}});
}

TEST(EmulatorScalars, GoOnAfterADivisionByZero) {
    const auto verdict = lab().verify(
        sorting(),
        replace_all(kSorting, "TPipe pipe;", "TPipe pipe; volatile int unused = 7 % GetBlockIdx();"));
    EXPECT_TRUE(verdict.feasible()) << verdict.feedback();
#if defined(__x86_64__)
    EXPECT_THAT(join(verdict.warnings, "\n"), AllOf(HasSubstr("kernel.asc:6"), HasSubstr("[division]")));
#endif
}

TEST(EmulatorLibrary, GivesASeriesThreeRepeatsToWorkIn) {
    const auto with_work = [](int bytes) {
        return replace_all(kSorting, "Sort32(",
                           fmt::format("TBuf<> work; pipe.InitBuffer(work, {}); Erf(merged, values, "
                                       "work.Get<uint8_t>(), 64); Sort32(",
                                       bytes));
    };
    EXPECT_EQ(lab().fault(sorting(), with_work(768)), "");
    EXPECT_THAT(lab().fault(sorting(), with_work(512)), HasSubstr("[work-space]"));
}

}  // namespace
}  // namespace evokernel::testing
