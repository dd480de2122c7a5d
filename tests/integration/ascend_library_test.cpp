#include <gmock/gmock.h>

#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

// x and w are 6 rows of 48. Each case fills `y`, and as much of it as PyTorch's result has is copied out.
constexpr auto kHarness = R"(#include "kernel_operator.h"
#include "task.h"
using namespace AscendC;
using T = TYPE;
constexpr uint32_t kRows = 6, kWidth = 48, n = kRows * kWidth;
constexpr CumSumConfig kAcross{true, false, false}, kDown{false, false, true};
struct Outputs { GM_ADDR at[task::outputs]; int64_t bytes[task::outputs]; };

__global__ __aicore__ void cases(GM_ADDR first, GM_ADDR second, Outputs outputs) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 16 * 2048);
    const auto part = [&](int index) { return buffer.GetWithOffset<T>(n, index * 2048); };
    LocalTensor<T> x = part(0), w = part(1), y = part(2), a = part(3), b = part(4), c = part(5), d = part(6);
    LocalTensor<uint8_t> work = buffer.GetWithOffset<uint8_t>(4096, 8 * 2048);
    const auto copy_in = [](const LocalTensor<T>& to, GM_ADDR from) {
        GlobalTensor<T> global;
        global.SetGlobalBuffer((__gm__ T*)from);
        DataCopy(to, global, n);
    };
    copy_in(x, first);
    copy_in(w, second);
    int done = 0;
    const auto next = [&] {
        PipeBarrier<PIPE_ALL>();
        GlobalTensor<T> global;
        global.SetGlobalBuffer((__gm__ T*)outputs.at[done]);
        DataCopyPad(global, y, DataCopyExtParams{1, uint32_t(outputs.bytes[done++]), 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    };
    PipeBarrier<PIPE_ALL>();
    const uint32_t whole[] = {kRows, kWidth}, ragged[] = {kRows, kWidth - 3}, column[] = {kRows, 1}, row[] = {1, kWidth};
    const SoftMaxShapeInfo shape{kRows, kWidth, kRows, kWidth};
    SoftMaxTiling tiling;
CASES
}

extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    Outputs outputs;
    for (int i = 0; i < task::outputs; ++i) outputs.at[i] = (GM_ADDR)out[i], outputs.bytes[i] = task::output_bytes[i];
    cases<<<1, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)in[1], outputs);
})";

struct Case {
    std::string pytorch;
    std::string ascend;
};

Verdict verify_cases(const std::vector<Case>& cases, const std::string& type = "float",
                     double tolerance = 2e-5) {
    std::string results;
    std::string statements;
    for (const auto& [pytorch, ascend] : cases) {
        results += pytorch + ", ";
        statements += "{ " + ascend + "; next(); }\n";
    }
    const auto inputs =
        fmt::format("(torch.rand(6, 48) * 1.8 - 0.9).{0}(), (torch.rand(6, 48) * 4 + 1).{0}()", type);
    const auto problem = lab().load(task_text("x, w: " + results, inputs), {.target = "ascend-emu"});
    const auto source = replace_all(replace_all(kHarness, "TYPE", type), "CASES", statements);
    return lab().verifier.verify(problem, NativeFile{source}, {Check::Paper, tolerance}, std::nullopt);
}

void expect_to_pass(const Verdict& verdict) {
    EXPECT_EQ(verdict.outcome(), Outcome::Feasible) << verdict.feedback() << verdict.compile.message;
}

TEST(AscendLibrary, ComputesTheMathsAsPyTorchDoes) {
    std::vector<Case> cases{
        {"w.acosh()", "Acosh(y, w)"},
        {"w.log()", "Log(y, w, n)"},
        {"w.log2()", "Log2(y, w, work)"},
        {"w.log10()", "Log10(y, w)"},
        {"w.lgamma()", "Lgamma(y, w, work, n)"},
        {"w.digamma()", "Digamma(y, w, n)"},
        {"(x / 4 - 0.5).digamma()", "Muls(a, x, 0.25f, n); Adds(a, a, -0.5f, n); Digamma(y, a, work, n)"},
        {"w.exp()", "Exp<float, 12>(y, w, n)"},
        {"w ** x", "Power(y, w, x, n)"},
        {"x ** 3", "Power(y, x, 3.0f)"},
        {"2 ** x", "Power(y, 2.0f, x, work)"},
        {"(w.floor() ** 11 % 256)",
         "auto i = a.ReinterpretCast<int32_t>(), j = b.ReinterpretCast<int32_t>();"
         "Cast(i, w, RoundMode::CAST_FLOOR, n); Power(j, i, 11, n);"
         "for (int k = 0; k < n; ++k) y.SetValue(k, j.GetValue(k) % 256)"},
        {"torch.fmod(-w, 0.75)", "Muls(a, w, -1.0f, n); Duplicate(b, 0.75f, n); Fmod(y, a, b, n)"},
        {"x.clamp(max=0.25)", "ClampMax(y, x, 0.25f, n)"},
        {"x.clamp(min=0.25)", "ClampMin(y, x, work, 0.25f, n)"},
        {"w + 3 * x", "Adds(y, w, 0.0f, n); Axpy(y, x, 3.0f, work, n)"},
        {"torch.arange(100) * 0.5 + 2", "Arange(y, 2.0f, 0.5f, 100)"},
        {"F.silu(x)", "Silu(y, x, n)"},
        {"x * (2 * x).sigmoid()", "Swish(y, x, n, 2.0f)"},
        {"F.gelu(w - 3, approximate='tanh')", "Adds(y, w, -3.0f, n); Gelu(y, y, n)"},
        {"x * (1.702 * x).sigmoid()", "FasterGelu(y, x, work, n)"},
        {"w * F.silu(x)", "SwiGLU(y, w, x, 1.0f, n)"},
        {"w * F.gelu(x, approximate='tanh')", "GeGLU(y, w, x)"},
        {"w * x.relu()", "ReGlu(y, w, x, n)"},
    };
    for (std::string name :
         {"Tanh", "Sinh", "Cosh", "Asinh",   "Atanh", "Sin",   "Cos",  "Tan",   "Asin",  "Acos",
          "Atan", "Erf",  "Erfc", "Sigmoid", "Sign",  "Floor", "Ceil", "Round", "Trunc", "Frac"}) {
        const auto call = name + "(y, x, n)";
        name[0] = static_cast<char>(std::tolower(name[0]));
        cases.push_back({"x." + name + "()", call});
    }
    expect_to_pass(verify_cases(cases));
}

const std::vector<Case> kRowCases{
    {"w.softmax(1)", "SoftMax<T>(y, w, tiling, shape)"},
    {"w.softmax(1)",
     "SoftMax<T>(c, a, b, w, work, tiling, shape); SimpleSoftMax<T>(y, a, b, w, tiling, shape)"},
    {"w[0, :45].softmax(0)", "SoftMax<T>(y, w, tiling, {1, kWidth, 1, 45})"},
    {"w.log_softmax(1) / 2.302585093", "LogSoftMax<T>(y, a, b, w, work, LogSoftMaxTiling{}, shape)"},
    {"(w - torch.cat([x * 8, w], 1).amax(1, keepdim=True)).exp()",
     "Muls(c, x, T(8), n); SoftmaxFlashV2<T, false>(y, a, b, c, d, a, b, tiling, shape);"
     "SoftmaxFlashV2<T, true>(y, a, b, w, d, a, b, work, tiling, shape)"},
    {"F.rms_norm(x, [48], w[0], 0.125)",
     "RmsNormTiling t; t.bLength = 2, t.sLength = 3, t.hLength = t.originalHLength = kWidth;"
     "RmsNorm(y, x, w, T(0.125f), t)"},
    {"F.layer_norm(w, [48], x[0], x[1], 0.125)",
     "LayerNormTiling t; t.bLength = 1, t.sLength = kRows, t.hLength = t.originalHLength = kWidth;"
     "LayerNorm(y, a, b, w, x, x[kWidth], work, T(0.125f), t)"},
    {"w.var(1, correction=0)", "Adds(y, b, T(0), kRows)"},
    {"w[:, :45].sum(1)", "Sum(y, w, SumParams{kRows, kWidth, 45})"},
    {"w.mean(1)", "Mean<T, float>(y, w, work, MeanParams{kRows, kWidth, kWidth})"},
    {"x[:, :45].amax(1)", "ReduceMax<T, Pattern::Reduce::AR>(y, x, ragged, true)"},
    {"x[:, :45].amin(0)", "ReduceMin<T, Pattern::Reduce::RA>(y, x, work, ragged, true)"},
    {"w.cumsum(1)", "CumSum<T, kAcross>(y, a, w, CumSumInfo{kRows, kWidth})"},
    {"w.sum(0)", "CumSum<T, kDown>(a, y, w, work, CumSumInfo{kRows, kWidth})"},
    {"x[0, :6, None].repeat(1, 45)", "Broadcast<T, 2, 1>(y, x, ragged, column)"},
    {"x[:1].repeat(6, 1)", "BroadCast<T, 2, 0>(y, x, whole, row, work)"},
};

TEST(AscendLibrary, WorksOnRowsOfFloats) {
    auto cases = kRowCases;
    cases.insert(cases.end(),
                 {{"x.sum(1)", "ReduceSum<T, Pattern::Reduce::AR>(y, x, whole, true)"},
                  {"x.mean(0)", "ReduceMean<T, Pattern::Reduce::RA>(y, x, whole, true)"},
                  {"w.prod(0)", "ReduceProd<T, Pattern::Reduce::RA>(y, w, whole, true)"},
                  {"(x > 0).any(0).float()",
                   "Ceil(a, x, n); Abs(a, a, n); ReduceAny<T, Pattern::Reduce::RA>(y, a, whole, true)"},
                  {"(w[:, :45].var(1, correction=0) + 0.125).rsqrt()",
                   "LayerNorm<T, T>(c, a, y, w, x, x, 0.125f, LayerNormPara{kRows, 45, kWidth}, {})"}});
    expect_to_pass(verify_cases(cases));
}

TEST(AscendLibrary, WorksOnRowsOfHalves) {
    auto cases = kRowCases;
    cases.insert(cases.end(), {{"x.tanh()", "Tanh(y, x)"}, {"F.gelu(x)", "FasterGeluV2(y, x, n)"}});
    expect_to_pass(verify_cases(cases, "half", 2e-2));
}

TEST(AscendLibrary, NamesTheRuleThatACallBreaks) {
    const auto feedback = [](const std::string& call) { return verify_cases({{"x + 0", call}}).feedback(); };
    EXPECT_THAT(feedback("Silu(x, x, n)"), HasSubstr("Silu's result overlaps its source"));
    EXPECT_THAT(feedback("Erf(y, x, y.ReinterpretCast<uint8_t>(), n)"),
                HasSubstr("sharedTmpBuffer overlaps"));
    EXPECT_THAT(feedback("Sum(y, x, SumParams{kRows, 45, 45})"), HasSubstr("not whole 32-byte blocks"));
    EXPECT_THAT(feedback("Log(y, x, work, n)"), HasSubstr("no matching function"));
}

// Two vector cores each take half of K, which is transposed in A, and add their tiles to a cleared C.
constexpr auto kSplitProduct = R"(#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace matmul;
__global__ __vector__ __aicore__ void clear(GM_ADDR y) {
    GlobalTensor<float> c;
    c.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    Fill(c, 70 * 90, 0.0f);
}
__global__ __aicore__ void product(GM_ADDR x, GM_ADDR w, GM_ADDR y, __kfc_workspace__ GM_ADDR workspace, TCubeTiling tiling) {
    using T = bfloat16_t;
    GlobalTensor<T> a, b;
    GlobalTensor<float> c;
    a.SetGlobalBuffer((__gm__ T*)x + GetBlockIdx() * 600 * 70);
    b.SetGlobalBuffer((__gm__ T*)w + GetBlockIdx() * 600 * 90);
    c.SetGlobalBuffer((__gm__ float*)y);
    Matmul<MatmulType<TPosition::GM, CubeFormat::ND, T, true>, MatmulType<TPosition::GM, CubeFormat::ND, T>,
           MatmulType<TPosition::GM, CubeFormat::ND, float>> mm;
    TPipe pipe;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
    mm.SetTensorA(a, true);
    mm.SetTensorB(b);
    while (mm.Iterate()) mm.GetTensorC(c, 1);
    mm.End();
}
extern "C" size_t workspace_bytes(const int64_t*) { return 16 << 20; }
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {
    TCubeTiling t;
    t.usedCoreNum = 2, t.M = t.singleCoreM = 70, t.N = t.singleCoreN = 90, t.Ka = t.Kb = 1200, t.singleCoreK = 600;
    t.baseM = 32, t.baseN = 64, t.baseK = 64;
    clear<<<1, nullptr, stream>>>((GM_ADDR)out[0]);
    product<<<1, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)in[1], (GM_ADDR)out[0], (GM_ADDR)workspace, t);
})";

Verdict verify_product(std::string_view text = "mm.End", std::string_view replacement = "mm.End") {
    static const auto problem =
        lab().load(task_text("a, b: a.float().T @ b.float()",
                             "torch.randn(1200, 70).bfloat16(), torch.randn(1200, 90).bfloat16()"),
                   {.target = "ascend-emu"});
    EXPECT_THAT(kSplitProduct, HasSubstr(std::string(text)));
    return lab().verifier.verify(problem, NativeFile{replace_all(kSplitProduct, text, replacement)},
                                 {Check::Paper, 1e-3}, std::nullopt);
}

TEST(AscendMatmul, PairsVectorCoresAndHandlesTransposesTailsAndAtomics) {
    const auto by_tiles = verify_product();
    expect_to_pass(by_tiles);
    const auto at_once = verify_product("while (mm.Iterate()) mm.GetTensorC(c, 1);", "mm.IterateAll(c, 1);");
    expect_to_pass(at_once);
    ASSERT_TRUE(by_tiles.latency && at_once.latency);
    EXPECT_LT(at_once.latency->microseconds, by_tiles.latency->microseconds);
    EXPECT_GT(at_once.latency->profile.shares.at("cube"), 0.25);
}

TEST(AscendMatmul, AKernelBesideItMustDeclareItsType) {
    const auto feedback = verify_product("__vector__ ", "").feedback();
    EXPECT_THAT(feedback, HasSubstr("kernel.asc:4: error: `clear` declares no type"));
    EXPECT_THAT(feedback, ::testing::Not(HasSubstr("`product`")));
}

TEST(AscendMatmul, NamesWhatIsWrongWithItsSetUp) {
    EXPECT_THAT(verify_product("__kfc_workspace__", "").feedback(), HasSubstr("no system workspace"));
    EXPECT_THAT(verify_product("__kfc_workspace__ GM_ADDR workspace, TCubeTiling tiling) {",
                               "GM_ADDR workspace, TCubeTiling tiling) { SetSysWorkspace(workspace);")
                    .feedback(),
                HasSubstr("a device hangs"));
    EXPECT_THAT(verify_product("t.baseK = 64", "t.baseK = 1024").feedback(), HasSubstr("cube's buffers"));
}

}  // namespace
}  // namespace evokernel::testing
