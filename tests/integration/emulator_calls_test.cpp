#include <gmock/gmock.h>

#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

/// Ascend C that fills `y` from `a` and `b`, and the PyTorch that says with what. Each has 256 floats, and
/// `y` starts as zeros. `t` and `u` are spare, and `h`, `n` and `bits` are other views of them.
struct EmulatedCall {
    const char* pytorch;
    const char* ascend;
};

constexpr auto kKernel = R"(#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void cases(GM_ADDR first, GM_ADDR second, GM_ADDR results) {
    GlobalTensor<float> ga, gb, gy;
    ga.SetGlobalBuffer((__gm__ float*)first);
    gb.SetGlobalBuffer((__gm__ float*)second);
    gy.SetGlobalBuffer((__gm__ float*)results);
    LocalMemAllocator<Hardware::UB> memory;
    auto a = memory.Alloc<float, 256>(), b = memory.Alloc<float, 256>(), y = memory.Alloc<float, 256>();
    auto t = memory.Alloc<float, 512>(), u = memory.Alloc<float, 512>();
    auto h = t.ReinterpretCast<half>();
    auto n = u.ReinterpretCast<int32_t>();
    auto bits = u.ReinterpretCast<uint8_t>();
    DataCopy(a, ga, 256);
    DataCopy(b, gb, 256);
#define CASE(...) { Duplicate(y, 0.0f, 256); PipeBarrier<PIPE_ALL>(); __VA_ARGS__; PipeBarrier<PIPE_ALL>(); \
                    DataCopy(gy, y, 256); PipeBarrier<PIPE_ALL>(); gy = gy[256]; }
    CASES
}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    cases<<<1, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)in[1], (uint8_t*)out[0]);
})";

/// One kernel runs all the cases, each into a row of the output.
void expect_calls_agree(const std::vector<EmulatedCall>& cases) {
    std::vector<std::string> rows;
    std::string body;
    for (const auto& [pytorch, ascend] : cases) {
        rows.push_back(fmt::format("F.pad(({}).float().flatten(), (0, 256))[:256]", pytorch));
        body += fmt::format("CASE({})\n", ascend);
    }
    const auto problem = lab().load(task_text(fmt::format("a, b: torch.stack([{}])", join(rows, ", ")),
                                              "8 * torch.randn(256), torch.rand(256) + 0.5"),
                                    {.target = "ascend-emu"});
    const auto verdict = lab().verifier.verify(problem, NativeFile{replace_all(kKernel, "CASES", body)},
                                               {Check::Paper, 2e-5}, std::nullopt);
    EXPECT_EQ(verdict.outcome(), Outcome::Feasible) << verdict.feedback();
    EXPECT_THAT(verdict.warnings, ::testing::Not(::testing::Contains(::testing::HasSubstr("kernel.asc"))));
}

TEST(EmulatorCalls, ComputeElementByElement) {
    expect_calls_agree({
        {"a / b - b", "t.SetSize(256); t = a / b; y = t - b"},
        {"b.log() + b.exp().sqrt()", "Ln(y, b, 256); Exp(t, b, 256); Sqrt(t, t, 256); Add(y, y, t, 256)"},
        {"F.leaky_relu(a, 0.25)", "LeakyRelu(y, a, 0.25f, 256)"},
        {"(a - b).relu()", "SubRelu(y, a, b, 256)"},
        {"b + 3 * a", "DataCopy(y, b, 256); Axpy(y, a, 3.0f, 256)"},
        {"a * a + b", "Abs(y, a, 256); Abs(t, a, 256); FusedMulAdd(y, t, b, 256)"},
        {"(a.half() * b.half())",
         "Cast(h, a, RoundMode::CAST_NONE, 256); Cast(h[256], b, RoundMode::CAST_NONE, 256);"
         "Mul(h, h, h[256], 256); Cast(y, h, RoundMode::CAST_NONE, 256)"},
        {"(a.floor().int() * 5) >> 1",
         "Cast(n, a, RoundMode::CAST_FLOOR, 256); Muls(n, n, 5, 256);"
         "ShiftRight(n, n, 1, 256); Cast(y, n, RoundMode::CAST_NONE, 256)"},
        {"torch.where(a > b, a, -1.0)",
         "Compare(u, a, b, CMPMODE::GT, 256);"
         "Select(y, bits, a, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256)"},
        {"torch.where((a[:64] < 0).repeat(4), a, b)",
         "CompareScalar(bits, a, 0.0f, CMPMODE::LT, 64);"
         "Select(y, bits, a, b, SELMODE::VSEL_CMPMASK_SPR, 256)"},
    });
}

TEST(EmulatorCalls, CastWithEachRoundMode) {
    expect_calls_agree({
        {"a.round()", "Cast(y, a, RoundMode::CAST_RINT, 256)"},
        {"a.ceil()", "Cast(y, a, RoundMode::CAST_CEIL, 256)"},
        {"a.trunc()", "Cast(n, a, RoundMode::CAST_TRUNC, 256); Cast(y, n, RoundMode::CAST_NONE, 256)"},
        {"b * 0 + 3", "Duplicate(t, 2.5f, 256); Cast(y, t, RoundMode::CAST_ROUND, 256)"},
        {"a.bfloat16()",
         "auto w = t.ReinterpretCast<bfloat16_t>(); Cast(w, a, RoundMode::CAST_RINT, 256);"
         "Cast(y, w, RoundMode::CAST_NONE, 256)"},
        {"(a.view(torch.int32) & -65536).view(torch.float32)",
         "auto w = t.ReinterpretCast<bfloat16_t>(); Cast(w, a, RoundMode::CAST_TRUNC, 256);"
         "for (int i = 0; i < 256; ++i) y.SetValue(i, ToFloat(w.GetValue(i)))"},
        {"(a * 2**-20).half().float() * 2**20",
         "Muls(y, a, 0x1p-20f, 256); Cast(h, y, RoundMode::CAST_NONE, 256);"
         "Cast(y, h, RoundMode::CAST_NONE, 256); Muls(y, y, 0x1p20f, 256)"},
        {"(a * 16).half().round().clamp(-128, 127)",
         "auto c = u.ReinterpretCast<int8_t>(); Muls(y, a, 16.0f, 256); Cast(h, y, RoundMode::CAST_NONE, "
         "256);"
         "Cast(c, h, RoundMode::CAST_RINT, 256); Cast(h, c, RoundMode::CAST_NONE, 256);"
         "Cast(y, h, RoundMode::CAST_NONE, 256)"},
        {"a.half()",
         "Cast(h, a, RoundMode::CAST_NONE, 64, 4, {1, 1, 4, 8});"
         "Cast(y, h, RoundMode::CAST_NONE, 64, 4, {1, 1, 8, 4})"},
    });
}

TEST(EmulatorCalls, FollowMasksAndStrides) {
    expect_calls_agree({
        {"F.pad((a + b).view(4, 64)[:, :10], (0, 54))", "Add(y, a, b, 10, 4, {1, 1, 1, 8, 8, 8})"},
        {"a * (torch.arange(256) % 2)",
         "uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0}; Adds(y, a, 0.0f, odd, 4, {})"},
        {"a.view(32, 8) * b[:8]", "Mul(y, a, b, 64, 4, {1, 1, 0, 8, 8, 0})"},
        {"a.view(4, 64).sum(0)", "Add(y, a, y, 64, 4, {1, 1, 1, 0, 8, 0})"},
        {"a[:100].abs()",
         "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(100);"
         "Abs<float, false>(y, a, MASK_PLACEHOLDER, 1, {}); SetMaskNorm(); ResetMask()"},
        {"a.view(16, 16)[:, :8]", "Copy(y, a, 64, 2, {1, 2, 8, 16})"},
        {"a.view(4, 64)[:, :8]", "DataCopy(y, ga, DataCopyParams{4, 1, 7, 0})"},
        {"F.pad(a[:15].view(3, 5), (1, 2), value=9)",
         "DataCopyPad(y, ga, DataCopyExtParams{3, 20, 0, 0, 0}, {true, 1, 2, 9.0f})"},
        {"torch.cat([a[:5], a[:1].repeat(3)])",
         "DataCopyPad(y, ga, DataCopyParams{1, 20, 0, 0}, DataCopyPadParams{})"},
    });
}

TEST(EmulatorCalls, ReduceAndRearrange) {
    expect_calls_agree({
        {"b[:200].sum()", "ReduceSum(y, b, t, 200)"},
        {"b.sum()", "ReduceSum(y, b, a[48 * 1024], 256)"},  // this form leaves its work buffer alone
        {"b.view(4, 64)[:, :9].sum()", "ReduceSum(y, b, t, 9, 4, 8)"},
        {"a.argmax()", "ReduceMax(u, a, t, 256, true); y.SetValue(0, n.GetValue(1))"},
        {"a.view(4, 64)[:, :50].amin(1)",
         "WholeReduceMin(y, a, 50, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)"},
        {"b.view(32, 8).sum(1)", "BlockReduceSum(y, b, 4, 64, 1, 1, 8)"},
        {"a.view(128, 2).sum(1)", "PairReduceSum(y, a, 4, 64, 1, 1, 8)"},
        {"a[:32].repeat_interleave(8)", "Brcb(y, a, 4, {1, 8})"},
        {"a.flip(0)",
         "CreateVecIndex(n, -255, 256); Muls(n, n, -4, 256);"
         "Gather(y, a, n.ReinterpretCast<uint32_t>(), 0, 256)"},
        {"a[1::2]", "uint64_t kept; GatherMask(y, a, 2, false, 0, {1, 4, 8, 0}, kept)"},
        {"a.half().view(16, 16).T",
         "Cast(h, a, RoundMode::CAST_NONE, 256); Transpose(h, h);"
         "Cast(y, h, RoundMode::CAST_NONE, 256)"},
        {"a[:128].view(16, 8).T",
         "LocalTensor<float> to[16], from[16];"
         "for (int i = 0; i < 16; ++i) to[i] = y[8 * i], from[i] = a[8 * i];"
         "TransDataTo5HD(to, from, {})"},
        {"torch.maximum(a + b, b)",
         "DataCopy(gy, a, 256); PipeBarrier<PIPE_MTE3>(); SetAtomicAdd<float>(); DataCopy(gy, b, 256);"
         "SetAtomicMax<float>(); DataCopy(gy, b, 256); SetAtomicNone();"
         "PipeBarrier<PIPE_ALL>(); DataCopy(y, gy, 256)"},
    });
}

}  // namespace
}  // namespace evokernel::testing
