#include <gmock/gmock.h>

#include "core/backend/self_inclusion.h"
#include "core/backend/source_rules.h"
#include "core/base/paths.h"
#include "core/base/process.h"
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
        y.exp().transpose(1, 2).contiguous(), z[:1].index_add(0, (z[:, 0] * 0).long(), z.abs()))",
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
                    "tile[kWidth][kLines + 1]", "atomicAdd", "__expf"});
    expect_on_shim(problem, "block * 32; unroll * 8", {"kTeam = 16", "Team::wait()", "int part"});
}

TEST(CudaGenerator, ProductsGoThroughSharedMemory) {
    const auto problem = products_problem(DType::Float32);
    expect_on_shim(problem, "split * rows 128; split * columns 128",
                   {"FloatCores<", "kRows = 128", "multiply<2>", "kWidth = 4"});
    expect_on_shim(problem, "split * rows 32; split * columns 32; without pipeline", {"multiply<1>"});
    EXPECT_FALSE(contains(cuda_source_for(problem, tuned_schedule()), "wmma"))
        << "float32 must keep its precision";
}

TEST(CudaGenerator, SixteenBitProductsUseTensorCores) {
    expect_on_shim(products_problem(DType::Float16), "split * rows 128; split * columns 128",
                   {"kColumns, __half>", "true, 8, __half"});
    expect_on_shim(products_problem(DType::BFloat16), "without pipeline", {"kColumns, __nv_bfloat16>"});
}

TEST(CudaGenerator, SizesMayVary) {
    expect_on_shim(varying_problem(), "keep *", {"Index size_tokens", "FloatCores<", "RowTeam<"});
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

class Nvcc : public ::testing::Test {
protected:
    void SetUp() override {
        if (!paths::find_on_path("nvcc")) GTEST_SKIP() << "nvcc is not on PATH, so no CUDA was compiled";
    }

    /// Compiles the device code of all `sources` as one file, since the toolkit's headers take most of the
    /// time. Returns the PTX.
    static std::string compile(const std::vector<std::string>& sources) {
        std::string text =
            "#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n#include <cuda_fp16.h>\n"
            "#include <cuda_bf16.h>\n#include <cuda_pipeline.h>\n#include <mma.h>\n";
        for (std::size_t i = 0; i < sources.size(); ++i)
            text += fmt::format("namespace file{} {{\n{}}}\n", i,
                                replace_all(helpers_first(sources[i]), "extern \"C\" ", ""));
        const auto folder = scratch_folder();
        write_file(folder.path() / "all.cu", text);
        Process nvcc({.arguments = Words{fs::canonical(*paths::find_on_path("nvcc")), "all.cu", "--ptx",
                                         "-arch=sm_80"} +
                                   find_target("cuda").compile_flags,
                      .environment = {"PATH=/usr/bin:/bin", "TMPDIR=" + folder.path().string()},
                      .directory = folder.path()},
                     {});
        const auto status = nvcc.wait(Seconds(1200));
        EXPECT_EQ(status, 0) << nvcc.output();
        EXPECT_FALSE(contains(nvcc.output(), "function \"")) << nvcc.output();
        return status == 0 ? read_file(folder.path() / "all.ptx") : "";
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
                                    "shfl.sync.up", "wmma.mma.sync", "atom.global.add"})
        EXPECT_TRUE(contains(ptx, instruction)) << instruction;
    EXPECT_FALSE(contains(ptx, "st.local")) << "an array has left the registers";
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
