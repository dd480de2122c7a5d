#include <gmock/gmock.h>

#include "core/backend/language/language.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/source_rules.h"
#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/parted_source.h"
#include "core/domain/varying.h"
#include "core/memory/seed_memory.h"
#include "core/task/task_files.h"
#include "tests/support/agreement.h"
#include "tests/support/cuda_shim.h"

// The lowering tests run every family on the shim. These go after the forms that only CUDA has.
namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

/// Checks a schedule against PyTorch, at each listed size, and that its source has each of `forms`.
void expect_on_shim(const Problem& problem, std::string_view changes, const std::vector<std::string>& forms) {
    const auto source = cuda_source_for(problem, tuned_schedule(changes));
    for (const auto& form : forms) EXPECT_TRUE(contains(source, form)) << form;
    EXPECT_EQ(broken_source_rule(find_target("cuda"), source), std::nullopt);
    for (const auto& sizes : listed_sizes(problem.varying)) {
        const auto trials = lab().oracle.trials(at_sizes(problem, sizes), {}, Oracle::Depth::Brief);
        EXPECT_EQ(lab().fault(problem, on_cuda_shim(source), trials), "") << changes << format_sizes(sizes);
    }
}

Problem rows_problem() {
    return lab().load(task_text(
        R"(x, y, z: x.softmax(1), self.group(y), x.cumsum(1), z.cumsum(1), z.softmax(0), z.amax(1), z.cumsum(0), x.T * 2 + x.T.contiguous(),
        y.exp().transpose(1, 2).contiguous(), z[:2].index_add(0, (z[:, 0] * 0).long(), z.abs()))",
        "torch.randn(5, 2500), torch.randn(3, 6, 40), torch.randn(70, 272)",
        "self.group = nn.GroupNorm(2, 6)"));
}

Problem products_problem(DType type) {
    return lab().load(
        task_text("a, b, x: self.linear(a).relu(), a @ b, a.T @ a, b.T @ a.T, a[:9, :35] @ b[:35, :7], "
                  "self.conv(x)",
                  "torch.randn(136, 72), torch.randn(72, 80), torch.randn(2, 8, 6, 8)",
                  "self.linear, self.conv = nn.Linear(72, 132), nn.Conv2d(8, 20, 3, padding=1)"),
        {.target = "cpu", .dtype = type});
}

/// With grouped heads, a window on keys that lie otherwise, and a bias and a residual.
Problem attention_problem(DType type) {
    return lab().load(task_text("q, k, v, bias: nn.functional.scaled_dot_product_attention(q, k, v, "
                                "is_causal=True, enable_gqa=True), "
                                "(q[0] @ k[0, :1].mT.contiguous() * 0.25).masked_fill(((d := "
                                "torch.arange(72)[:, None] - torch.arange(104)) < -30) | (d > 9), "
                                "-torch.inf).softmax(-1) @ v[0, :1], "
                                "(k[0] @ q[0, 0].T + bias).softmax(-1) @ q[0, 1] + k[0]",
                                "torch.randn(1, 4, 72, 24), torch.randn(1, 2, 104, 24), torch.randn(1, 2, "
                                "104, 40), torch.randn(104, 72)"),
                      {.target = "cpu", .dtype = type});
}

Problem types_problem() {
    return lab().load(
        task_text("x, i: x.half().float() % 3, x.bfloat16().float().round(), x.double().exp().cumsum(1), "
                  "(i * 50021 >> 3) // 7, (x * 9).to(torch.uint8) ** 3, x[i]",
                  "torch.randn(4, 600), torch.randint(4, (9,))"));
}

Problem varying_problem() {
    TaskOptions options{.target = "cpu"};
    add_varying("tokens=1,37,200", options.varying);
    return lab().load(
        "tokens = 64\n" + task_text("x: self.linear(x).tanh(), (x @ x.T / 9).softmax(1) @ x, x.mean(0), "
                                    "x.T.contiguous().cumsum(1), x[1:] * 2",
                                    "torch.randn(tokens, 24)", "self.linear = nn.Linear(24, 36)"),
        options);
}

TEST(CudaGenerator, TeamsShareRowsAndColumns) {
    const auto problem = rows_problem();
    expect_on_shim(problem, "keep *; approximate *",
                   {"kTeam = 256", "RowTeam<", "ColumnTeam<", "kept_x[trip]", "Scan<Summing", "load<kWidth>",
                    "tile[kWidth][kLines + 1]", "add_atomically(", "fast_exponential("});
    expect_on_shim(problem, "block * 32; unroll * 8", {"kTeam = 16", "Team::wait()", "int part"});
}

TEST(CudaGenerator, ProductsGoThroughSharedMemory) {
    const auto problem = products_problem(DType::Float32);
    const std::string on_float_cores = "without tensorise; tensorise *; ";
    expect_on_shim(problem, on_float_cores + "split * rows 128; split * columns 128",
                   {"FloatCores<", "kRows = 128", "kWidth = 4"});
    expect_on_shim(problem,
                   on_float_cores + "split * rows 16; split * columns 16; split * depth 32; without pipeline",
                   {"BlockProduct<Cores, true, true, 1, 3, 32>"});
}

TEST(CudaGenerator, TensorCoresKeepFloat32sPrecision) {
    expect_on_shim(products_problem(DType::Float32),
                   "inline padded*; split * depth 64; overlap *; prefetch *",
                   {"kColumns, float,", "is_inside(", ", 2, 64>", "launch<2, true>", "prefetch(in_"});
    // Plain TF32 would be a hundred times further off, and an infinity's low half is NaN.
    const auto exact =
        lab().load(task_text("a, b: (a + 1000) @ b - 1000 * b.sum(0), (a / (a > 9)).abs() @ (b.abs() + 1)",
                             "torch.randn(16, 64), torch.randn(64, 16)"));
    expect_on_shim(exact, "", {"kColumns, float,"});
}

TEST(CudaGenerator, SixteenBitProductsUseTensorCores) {
    expect_on_shim(products_problem(DType::Float16), "split * rows 128; split * columns 128",
                   {"kColumns, __half, 2, 4>", "kThreads, true, 8>"});
    expect_on_shim(products_problem(DType::BFloat16), "without pipeline; inline padded*",
                   {"kColumns, __nv_bfloat16,"});
}

TEST(CudaGenerator, WarpgroupsTakeAlignedMatricesInEveryLayout) {
    expect_on_shim(products_problem(DType::BFloat16),
                   "tensorise * warpgroups; split * rows 64; split * columns 64",
                   {"__nv_bfloat16, true, true, 8>", "__nv_bfloat16, true, false, 8>",
                    "__nv_bfloat16, false, false, 8>", "__nv_bfloat16, false, true, 8>", "BlockProduct<"});
    const auto layers = lab().load(task_text("x, y: self.second(self.first(x).relu()), self.conv(y)",
                                             "torch.randn(130, 328), torch.randn(3, 8, 4, 6)",
                                             "self.first, self.second, self.conv = nn.Linear(328, 136), "
                                             "nn.Linear(136, 9), nn.Conv2d(8, 16, 1)"),
                                   {.target = "cpu", .dtype = DType::Float16});
    expect_on_shim(layers, "tensorise * warpgroups; split * rows 128; split * columns 256",
                   {"kColumns = 256", "__half* __restrict__ tmp_relu", "{3, 192})"});
}

TEST(CudaGenerator, SixteenBitConvolutionsTurnTheirChannelsInnermost) {
    const auto problem = lab().load(
        task_text(
            "x: self.plain(x), self.grouped(x), self.spreading(x[:, :, :4]), self.plain(x.flip(2)[:, :, 1:])",
            "torch.randn(2, 16, 7, 6)",
            "self.plain, self.grouped, self.spreading = nn.Conv2d(16, 32, 3, padding=1), nn.Conv2d(16, 64, "
            "3, 2, 2, 2, groups=2), "
            "nn.ConvTranspose2d(16, 64, 4, 2, 1)"),
        {.target = "cpu", .dtype = DType::BFloat16});
    expect_on_shim(problem, "inline padded*", {"tmp_x_turned", "Engine::Right, kThreads, true, 8>"});
    expect_on_shim(problem, "", {"tmp_padded_turned"});
    expect_sound(cuda_compiler_for(problem), tuned_schedule("inline padded*"));
}

TEST(CudaGenerator, AnOlderCardGetsOnlyWhatItHas) {
    auto hardware = find_target("cuda").hardware;
    const auto source_on = [&](const char* architecture) {
        hardware.architecture = architecture;
        const compiler::Compiler compiler(products_problem(DType::Float16), hardware,
                                          *language_of(find_target("cuda")).dialect);
        return compiler.source_for(tuned_schedule("tensorise * warpgroups; split * depth 32; overlap *"))
            .text();
    };
    const auto ampere = source_on("sm_80");
    EXPECT_THAT(ampere, HasSubstr("TensorCores<"));
    for (const auto* hoppers : {"GroupProduct<", "launch<2", "launch<1, true>"})
        EXPECT_FALSE(contains(ampere, hoppers)) << hoppers;
    EXPECT_FALSE(contains(source_on("sm_75"), "TensorCores<"));
}

TEST(CudaGenerator, AStreamBetweenTwoProductsIsOneLaunch) {
    const auto problem = attention_problem(DType::Float32);
    expect_on_shim(problem, "stream * 32; skip *",
                   {"WarpChain<", "tile.mask<true>", "greatest(0, ", "tile.is_clear("});
    expect_on_shim(problem, "stream * 16; split * rows 16; without pipeline; without vectorise",
                   {"tile.mask<false>"});
    expect_sound(cuda_compiler_for(problem), tuned_schedule("stream *; skip *; overlap *"));
    const auto nests = cuda_compiler_for(problem).text_of(compiler::Level::Nests, tuned_schedule("stream *"));
    EXPECT_EQ(std::ranges::count_if(split(nests, '\n'),
                                    [](auto line) { return contains(line, ", piece_start < "); }),
              3);
}

TEST(CudaGenerator, ChainsRunOnWarpgroups) {
    const auto problem = attention_problem(DType::BFloat16);
    expect_on_shim(problem, "stream * 64; skip *; tensorise * warpgroups; approximate *", {"GroupChain<"});
    expect_on_shim(problem, "stream * 32; skip *",
                   {"WarpChain<kRows, kPiece, kDepth, kColumns, __nv_bfloat16"});
}

TEST(CudaGenerator, AChainFollowsSizesThatVary) {
    TaskOptions options{.target = "cpu", .dtype = DType::Float16};
    add_varying("tokens=1,64,150", options.varying);
    const auto problem = lab().load(
        "tokens = 64\n" +
            task_text("q: nn.functional.scaled_dot_product_attention(q, q * 0.5, q + 1, is_causal=True)",
                      "torch.randn(2, tokens, 16)"),
        options);
    expect_on_shim(problem, "stream * 64; skip *; tensorise * warpgroups", {"GroupChain<"});
}

TEST(CudaGenerator, AttentionAsModelsWriteItIsChained) {
    // It is cast after the softmax, and has a bias and a copy of the values between its products.
    const auto problem = lab().load(
        task_text(
            "q, k, v, slopes: ((q.transpose(1, 2) @ k.permute(0, 2, 3, 1) + slopes[:, None, None] * 0.1 * "
            "torch.arange(40))"
            ".masked_fill(torch.arange(40)[:, None] < torch.arange(40), -torch.inf)"
            ".softmax(-1, dtype=torch.float32).to(q.dtype) @ v.transpose(1, 2)).transpose(1, 2).contiguous()",
            "*torch.randn(3, 2, 40, 3, 16), torch.rand(3)"),
        {.target = "cpu", .dtype = DType::BFloat16});
    expect_on_shim(problem, "stream * 16; skip *", {"WarpChain<", "tile.mask<true>"});
    expect_sound(cuda_compiler_for(problem), tuned_schedule("stream *"));
}

TEST(CudaGenerator, AChainIsRefusedWithItsReason) {
    const auto refusal = [](const std::string& forward, const std::string& inputs,
                            const std::string& last = "product2") {
        const auto compiler = cuda_compiler_for(lab().load(task_text(forward, inputs)));
        try {
            compiler.source_for(tuned_schedule("stream largest, total, " + last));
            return std::string();
        } catch (const compiler::Unsupported& cause) {
            return std::string(cause.what());
        }
    };
    EXPECT_EQ(refusal("q: (q @ q.T).softmax(1) @ q", "torch.randn(40, 16)"), "");
    EXPECT_THAT(refusal("q: (q @ q.T).softmax(1) @ q", "torch.randn(40, 136)"),
                HasSubstr("more than the 128"));
    EXPECT_THAT(refusal("q: (p := (q @ q.T).softmax(1)) @ q, p", "torch.randn(40, 16)"),
                HasSubstr("is read after the loop"));
    EXPECT_THAT(refusal("q: (q @ q.T).softmax(1) @ q", "torch.randn(40, 16)", "prodct2"),
                HasSubstr("The nearest is `product2`"));
}

TEST(CudaGenerator, ABodyMayWriteATemporaryThatWasNarrowed) {
    const auto problem = lab().load(
        task_text("x: self.linear(x.tanh())", "torch.randn(16, 16)", "self.linear = nn.Linear(16, 16)"),
        {.target = "cpu", .dtype = DType::BFloat16});
    const auto compiler = cuda_compiler_for(problem);
    const auto parted = PartedSource::read(compiler.source_for(tuned_schedule()).text()).value();
    ASSERT_THAT(parted.parts.front().text, HasSubstr("__nv_bfloat16* tmp_tanh"));
    const auto edited = compiler.with_body(
        tuned_schedule(),
        {.part = parted.parts.front().name, .text = parted.parts.front().text, .helpers = {"cuda/lanes.h"}});
    EXPECT_EQ(lab().fault(problem, on_cuda_shim(compiler.source_for(edited).text())), "");
}

TEST(CudaGenerator, SizesMayVary) {
    expect_on_shim(varying_problem(), "keep *", {"Index size_tokens", "TensorCores<", "RowTeam<"});
}

TEST(CudaGenerator, LongSumsDoNotDrift) {
    const auto problem = lab().load(task_text("x: (x * 0 + 0.1).sum(0)", "torch.rand(300000, 8)"));
    expect_on_shim(problem, "without bind", {"double running"});
}

TEST(CudaGenerator, IndicesWidenOnlyForHugeTensors) {
    auto problem =
        lab().load("n = 60\n" + task_text("x, y: (x + y).sum(1)", "torch.rand(n, 1), torch.rand(n)"),
                   {.target = "cpu", .varying = {{"n", {2, 60}}}});
    EXPECT_THAT(cuda_source_for(problem, {}), HasSubstr("using Index = int32_t"));
    problem.varying.front().values.back() = 60000;  // too large to load
    EXPECT_THAT(cuda_source_for(problem, {}), HasSubstr("using Index = int64_t"));
}

TEST(CudaShim, CatchesWhatADeviceWouldNotForgive) {
    const auto problem = lab().load(task_text("x: x.softmax(1)", "torch.randn(6, 1024)"));
    const auto source = cuda_source_for(problem, tuned_schedule());
    const auto fault_with = [&](std::string_view right, std::string_view wrong) {
        EXPECT_TRUE(contains(source, right)) << right;
        return lab().fault(problem, on_cuda_shim(replace_all(source, right, wrong)));
    };
    EXPECT_THAT(fault_with("__syncthreads();", "void();"), HasSubstr("numeric failure"));
    EXPECT_THAT(fault_with("&in_x[", "&in_x[1 + "), HasSubstr("misaligned"));
    EXPECT_THAT(fault_with("const Index row =", "if (threadIdx.x == 3) return; const Index row ="),
                HasSubstr("only part of a warp"));
}

TEST(CudaShim, CatchesAMissingWait) {
    const auto problem = lab().load(task_text("a: a @ a.T", "torch.randn(64, 640)"),
                                    {.target = "cpu", .dtype = DType::Float16});
    const auto fault_with = [&](std::string_view steps, std::string_view right, std::string_view wrong) {
        const auto source = cuda_source_for(problem, tuned_schedule(steps));
        EXPECT_TRUE(contains(source, right)) << right;
        return lab().fault(problem, on_cuda_shim(replace_all(source, right, wrong)));
    };
    EXPECT_THAT(fault_with("", "Stages - 2>();", "Stages - 1>();"), HasSubstr("numeric failure"));
    EXPECT_THAT(fault_with("split * depth 128", "if (Blocks > 1) sync();", ""),
                HasSubstr("a block that has ended"));
    EXPECT_THAT(fault_with("tensorise * warpgroups", "await_products<0>();", ""),
                HasSubstr("numeric failure"));
    EXPECT_THAT(fault_with("tensorise * warpgroups", "if (first > 0) ring.give_back(turn - 1);", ""),
                HasSubstr("for ever"));
}

class Nvcc : public ::testing::Test {
protected:
    void SetUp() override {
        if (!paths::find_on_path("nvcc")) GTEST_SKIP() << "nvcc is not on PATH, so no CUDA was compiled";
    }

    /// Compiles the device code of all `sources` as one file, since the toolkit's headers take most of the
    /// time. Returns the PTX, and the assembler's report if that `assembles` it.
    static std::string compile(const std::vector<std::string>& sources,
                               const std::string& architecture = "90a", bool assembles = false) {
        std::string text =
            "#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n#include <cuda_fp16.h>\n"
            "#include <cuda.h>\n#include <cuda_bf16.h>\n#include <cuda_pipeline.h>\n#include <mma.h>\n";
        for (std::size_t i = 0; i < sources.size(); ++i)
            text += fmt::format("namespace file{} {{\n{}}}\n", i,
                                replace_all(helpers_first(sources[i]), "extern \"C\" ", ""));
        const auto folder = scratch_folder();
        write_file(folder.path() / "all.cu", text);
        Process nvcc({.arguments = Words{fs::canonical(*paths::find_on_path("nvcc")), "all.cu",
                                         assembles ? "--cubin" : "--ptx", "--keep", "--resource-usage",
                                         fmt::format("-gencode=arch=compute_{0},code={1}_{0}", architecture,
                                                     assembles ? "sm" : "compute")} +
                                   find_target("cuda").compile_flags,
                      .environment = {"PATH=/usr/bin:/bin", "TMPDIR=" + folder.path().string()},
                      .directory = folder.path()},
                     {});
        const auto status = nvcc.wait(Seconds(1200));
        EXPECT_EQ(status, 0) << nvcc.output();
        EXPECT_FALSE(contains(nvcc.output(), "function \"")) << nvcc.output();
        return status == 0 ? read_file(folder.path() / "all.ptx") + nvcc.output() : "";
    }
};

TEST_F(Nvcc, CompilesEverySampleAndForm) {
    const auto tuned = tuned_schedule("keep *; spread *");
    std::vector<std::string> sources;
    for (const auto& name : sample_names()) {
        const auto problem =
            lab().load(read_task(find_task_files(name).front()).text, {.target = "cpu", .fit = Fit::Tiny});
        for (const auto& schedule : {Schedule{}, tuned})
            sources.push_back(cuda_source_for(problem, schedule));
    }
    for (const auto& problem : {rows_problem(), types_problem(), varying_problem(),
                                products_problem(DType::Float16), products_problem(DType::BFloat16)})
        sources.push_back(cuda_source_for(problem, tuned));
    const auto ptx = compile(sources);
    for (const auto* instruction : {"ld.global.nc.v4", "st.global.v4", "ld.shared.v4", "shfl.sync.bfly",
                                    "shfl.sync.up", "mma.sync", "ldmatrix", "cp.async", "add.v4.f32"})
        EXPECT_TRUE(contains(ptx, instruction)) << instruction;
    EXPECT_FALSE(contains(ptx, "st.local")) << "an array has left the registers";
}

TEST_F(Nvcc, HoppersKernelsNeitherSpillNorWaitForEachProduct) {
    const auto tuned = tuned_schedule(
        "tensorise * warpgroups; stream * 128; skip *; approximate *; overlap *; split * rows 128");
    const auto large = lab().load(
        task_text(
            "a, q: (a @ a.T).relu(), nn.functional.scaled_dot_product_attention(q, q, q, is_causal=True)",
            "torch.randn(256, 128), torch.randn(1, 256, 128)"),
        {.target = "cpu", .dtype = DType::BFloat16});
    const auto report = compile(
        {cuda_source_for(large, {compiler::with_steps(tuned.text, "split * columns 256")})}, "90a", true);
    for (const auto* instruction :
         {"wgmma.mma_async.sync.aligned.m64n256k16", "wgmma.mma_async.sync.aligned.m64n128k16",
          "cp.async.bulk.tensor", "setmaxnreg", "griddepcontrol.wait"})
        EXPECT_TRUE(contains(report, instruction)) << instruction;
    for (const auto line : split(report, '\n')) {
        EXPECT_TRUE(!contains(line, "spill stores") || contains(line, " 0 bytes spill stores")) << line;
        EXPECT_FALSE(contains(line, "Potential Performance Loss")) << line;
    }
}

TEST_F(Nvcc, AssemblesForOlderCards) {
    auto hardware = find_target("cuda").hardware;
    for (const std::string capability : {"75", "80"}) {
        hardware.architecture = "sm_" + capability;
        const compiler::Compiler compiler(attention_problem(DType::Float16), hardware,
                                          *language_of(find_target("cuda")).dialect);
        const auto source = compiler.source_for(
            tuned_schedule("tensorise * warpgroups; stream *; approximate *; prefetch *; overlap *"));
        EXPECT_EQ(contains(compile({source.text()}, capability, true), "mma.sync.aligned"),
                  capability == "80");
    }
}

TEST_F(Nvcc, CompilesTheApiExamples) {
    std::vector<std::string> examples;
    for (const auto& item : read_seed_memory()) {
        if (item.kind != ItemKind::Api || !item.serves("cuda")) continue;
        EXPECT_EQ(broken_source_rule(find_target("cuda"), item.code), std::nullopt) << item.id;
        examples.push_back(item.code);
    }
    EXPECT_THAT(compile(examples), HasSubstr(".entry"));
}

}  // namespace
}  // namespace evokernel::testing
