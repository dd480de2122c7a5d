#include <gmock/gmock.h>

#include "core/verify/kernel_process.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

constexpr auto kCostFrame = R"(#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void twice(LocalTensor<half> tile, int count) { Add(tile, tile, tile, count); }
__global__ __aicore__ void work(GM_ADDR in) {
    GlobalTensor<half> x;
    x.SetGlobalBuffer((__gm__ half*)in);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 160 << 10);
    LocalTensor<half> tile = buffer.Get<half>();
    const int core = GetBlockIdx();
    Duplicate(tile, half(0), 16000); PipeBarrier<PIPE_ALL>();
@
}
extern "C" void run(void* const* in, void* const*, const int64_t*, void*, void* stream) {
    work<<<48, nullptr, stream>>>((GM_ADDR)in[0]);
})";

/// On a tensor of 288 MiB, which is half as much again as L2 holds.
Latency modelled(std::string_view body) {
    const Problem problem{.target = "ascend-emu",
                          .inputs = {{.name = "x", .dtype = DType::Float16, .shape = {48, 3 << 20}}},
                          .outputs = {{.name = "y", .dtype = DType::Float16, .shape = {16}}}};
    const auto library = lab().toolchain.build(problem, replace_all(kCostFrame, "@", body));
    if (!library) throw EnvironmentError("{}", library.error());
    return estimate_latency(lab().sandbox, {}, problem, *library);
}

double microseconds_of(std::string_view body) { return modelled(body).microseconds; }

TEST(EmulatorCosts, ShortCopiesOverlapInFlight) {
    constexpr auto kCopies =
        "for (int at = 0; at < 1 << 18; at += 64) {{ DataCopy(tile[at % 4096], x[(core << 20) + at], 64); {} "
        "}}";
    EXPECT_LT(3 * microseconds_of(fmt::format(kCopies, "")),
              microseconds_of(fmt::format(kCopies, "PipeBarrier<PIPE_ALL>();")));
}

TEST(EmulatorCosts, PassesAreCheaperOverSlicesThatStayInL2) {
    constexpr auto kPasses =
        R"(for (int slice = 0; slice < 3 << 20; slice += {0}) for (int pass = 0; pass < 4; ++pass)
        for (int at = 0; at < {0}; at += 65536) DataCopy(tile, x[core * (3 << 20) + slice + at], 65536);)";
    EXPECT_LT(1.8 * microseconds_of(fmt::format(kPasses, 1 << 20)),
              microseconds_of(fmt::format(kPasses, 3 << 20)));
}

TEST(EmulatorCosts, WorkAfterAllCoresHaveMetHidesNoTrafficBeforeThat) {
    const std::string copies =
        "for (int at = 0; at < 3 << 20; at += 65536) DataCopy(tile, x[core * (3 << 20) + at], 65536);";
    const std::string sums = "for (int i = 0; i < 3000; ++i) twice(tile, 16000);";
    EXPECT_NEAR(
        microseconds_of(copies + "SyncAll();" + sums) / (microseconds_of(copies) + microseconds_of(sums)), 1,
        0.02);
}

TEST(EmulatorCosts, CoresQueueForOneAddress) {
    constexpr auto kReads = "for (int i = 0; i < 192; ++i) DataCopy(tile, x[(i + {}) % 192 * 8192], 8192);";
    EXPECT_LT(1.3 * microseconds_of(fmt::format(kReads, "4 * core")),
              microseconds_of(fmt::format(kReads, 0)));
}

TEST(EmulatorCosts, SourcesInOneGroupOfBanksAreSlower) {
    constexpr auto kAdds = "for (int i = 0; i < 1000; ++i) Add(tile[65536], tile, tile[{}], 8192);";
    EXPECT_LT(1.5 * microseconds_of(fmt::format(kAdds, 32768 + 128)),
              microseconds_of(fmt::format(kAdds, 8192)));
}

TEST(EmulatorCosts, ARawPointerCostsWhatGetValueDoes) {
    constexpr auto kSum =
        "float sum = 0; for (int i = 0; i < 4096; ++i) sum += float({}); tile.SetValue(0, half(sum));";
    EXPECT_NEAR(microseconds_of(fmt::format(kSum, "((__gm__ half*)in)[i * 512]")) /
                    microseconds_of(fmt::format(kSum, "x.GetValue(i * 512)")),
                1, 0.1);
}

TEST(EmulatorCosts, AHelperIsPaidForByItsCallers) {
    const auto lines = modelled("twice(tile, 16000);\ntwice(tile, 128);").profile.line_cycles;
    EXPECT_FALSE(lines.contains("kernel.asc:3"));
    EXPECT_GT(lines.at("kernel.asc:13"), 3 * lines.at("kernel.asc:14"));
}

}  // namespace
}  // namespace evokernel::testing
