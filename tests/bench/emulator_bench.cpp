// Measures the Ascend emulator; docs/benchmarks.md has the results.
//   evokernel-emulator-bench ladder | speed | rank LIST.csv CHIP [SECONDS]
#include <cmath>
#include <numeric>

#include "core/backend/language/language.h"
#include "core/task/task_files.h"
#include "core/verify/kernel_process.h"
#include "core/verify/static_gates.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

constexpr auto kAdd = R"(#include "kernel_operator.h"
using namespace AscendC;
SETTINGS;

extern "C" __global__ __aicore__ void add(GM_ADDR first, GM_ADDR second, GM_ADDR sum) {
    GlobalTensor<T> x, y, z;
    x.SetGlobalBuffer((__gm__ T*)first);
    y.SetGlobalBuffer((__gm__ T*)second);
    z.SetGlobalBuffer((__gm__ T*)sum);
    if (kBypassesL2) {
        x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        y.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    }
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xs, ys;
    TQue<TPosition::VECOUT, 1> zs;
    TBuf<> gap;
    pipe.InitBuffer(xs, kBuffers, kTile * sizeof(T));
    pipe.InitBuffer(gap, kGapBytes);
    pipe.InitBuffer(ys, kBuffers, kTile * sizeof(T));
    pipe.InitBuffer(zs, kBuffers, kTile * sizeof(T));
    const int share = (kTotal / 256 + kCores - 1) / kCores * 256;
    const int start = GetBlockIdx() * share, end = min(start + share, kTotal);
    for (int at = start; at < end; at += kTile) {
        const int count = min(kTile, end - at);
        LocalTensor<T> a = xs.AllocTensor<T>(), b = ys.AllocTensor<T>();
        DataCopy(a, x[at], count);
        DataCopy(b, y[at], count);
        xs.EnQue(a);
        ys.EnQue(b);
        a = xs.DeQue<T>();
        b = ys.DeQue<T>();
        LocalTensor<T> c = zs.AllocTensor<T>();
        if (kIsScalar) {
            for (int i = 0; i < count; ++i) c.SetValue(i, T(float(a.GetValue(i)) + float(b.GetValue(i))));
        } else {
            Add(c, a, b, count);
        }
        xs.FreeTensor(a);
        ys.FreeTensor(b);
        zs.EnQue(c);
        c = zs.DeQue<T>();
        DataCopy(z[at], c, count);
        zs.FreeTensor(c);
    }
}

extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    add<<<kCores, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)in[1], (uint8_t*)out[0]);
})";

struct Step {
    const char* name;
    double published_us;
    int cores = 48;
    int tile = 4096;
    int buffers = 1;
    bool bypasses_l2 = false;
    int gap_bytes = 0;
    bool is_scalar = false;
};

std::string source_of(const Step& step, std::string_view type, std::int64_t elements) {
    return replace_all(
        kAdd, "SETTINGS",
        fmt::format("using T = {}; constexpr int kTotal = {}, kCores = {}, kTile = {}, kBuffers = {}, "
                    "kBypassesL2 = {}, kGapBytes = {}, kIsScalar = {}",
                    type, elements, step.cores, step.tile, step.buffers, step.bypasses_l2, step.gap_bytes,
                    step.is_scalar));
}

/// Huawei's seven steps from a scalar Add to a tuned one, on 8192 by 8192 halves.
bool climb_ladder() {
    constexpr std::int64_t kSide = 8192;
    // Two buffers of 32 KiB in each queue would leave no room for the gap.
    const std::vector<Step> steps{{.name = "scalar", .published_us = 1239689, .cores = 1, .is_scalar = true},
                                  {"one vector core", 6910, 1},
                                  {"48 cores", 306.6},
                                  {"32 KiB copies", 268.5, 48, 16384},
                                  {"double buffer", 264.0, 48, 16256, 2},
                                  {"L2 bypass", 187.7, 48, 16256, 2, true},
                                  {"no bank conflicts", 184.5, 48, 16256, 2, true, 256}};
    const TensorSpec tensor{.name = "x", .dtype = DType::Float16, .shape = {kSide, kSide}};
    const Problem problem{
        .target = "ascend-emu", .chip = "910B1", .inputs = {tensor, tensor}, .outputs = {tensor}};
    bool holds = true;
    double previous = INFINITY;
    for (const auto& step : steps) {
        const auto library = lab().toolchain.build(problem, source_of(step, "half", kSide * kSide));
        if (!library) throw EnvironmentError("{}", library.error());
        const auto latency = estimate_latency(lab().sandbox, {}, problem, *library);
        const double error = latency.microseconds / step.published_us - 1;
        fmt::print("{:<18} published {:>9.1f} us, modelled {:>9.1f} us ({:+.1f}%), {}\n", step.name,
                   step.published_us, latency.microseconds, 100 * error, latency.profile.bottleneck);
        holds = holds && std::abs(error) < 0.3 && latency.microseconds < previous;
        previous = latency.microseconds;
    }
    fmt::print("{}in order and each within 30%\n", holds ? "" : "NOT ");
    return holds;
}

template <class Work>
double seconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return Seconds(std::chrono::steady_clock::now() - start).count();
}

constexpr auto kHost = R"(#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(48); }
namespace ops {
struct Add : OpDef {
    explicit Add(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Input("y").ParamType(REQUIRED).Follow("x");
        Output("z").ParamType(REQUIRED).Follow("x");
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Add);
})";

constexpr auto kBinding = R"(#include <torch/extension.h>
#include "pytorch_npu_helper.hpp"
at::Tensor add(const at::Tensor& x, const at::Tensor& y) {
    at::Tensor z = at::empty_like(x);
    EXEC_NPU_CMD(aclnnAdd, x, y, z);
    return z;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("add", &::add); })";

constexpr auto kModel = R"(import torch, custom_ops_lib
class ModelNew(torch.nn.Module):
    def forward(self, x, y): return custom_ops_lib.add(x, y))";

/// The native Add as an operator project, with `comment` in each part that is compiled.
std::string as_project(const std::string& native, const std::string& comment) {
    const auto kernel = replace_all(native.substr(0, native.find("extern \"C\" void run")), "GM_ADDR sum)",
                                    "GM_ADDR sum, GM_ADDR workspace, GM_ADDR tiling)");
    return OperatorProject({{"op_host/add.cpp", kHost + comment},
                            {"op_kernel/add.cpp", kernel + comment},
                            {"binding.cpp", kBinding + comment},
                            {"model_new.py", kModel}})
        .text;
}

/// An Add whose three tensors come to 64 MiB. PyTorch's answers are cached before the clock starts.
void measure_speed() {
    constexpr std::int64_t kElements = (std::int64_t{64} << 20) / 12 / 256 * 256;
    const auto problem =
        lab().load(task_text("x, y: x + y", fmt::format("torch.rand({0}), torch.rand({0})", kElements)),
                   {.target = "ascend-emu"});
    const auto trials = lab().oracle.trials(problem, {});
    // The comment defeats the cache of builds.
    const auto comment = fmt::format("\n// {}", std::chrono::system_clock::now().time_since_epoch().count());
    const auto source = source_of({.buffers = 2}, "float", kElements) + comment;
    const auto verify = [&](const std::optional<Rival>& rival, const std::string& text) {
        Verdict verdict;
        const double seconds =
            seconds_of([&] { verdict = lab().verifier.verify(problem, Source::from_text(text), {}, rival); });
        fmt::print("verifying {} as {}: {:.2f} s ({}{})\n",
                   OperatorProject::from_text(text) ? "a project" : "a file",
                   rival ? "another kernel" : "a new best", seconds, verdict.correctness.message,
                   verdict.compile.message);
        return verdict.latency.value();
    };
    verify(Rival{NativeFile{source}, verify(std::nullopt, source)}, source + "0");
    const auto project = as_project(source, comment);
    verify(Rival{Source::from_text(project), verify(std::nullopt, project)},
           as_project(source, comment + "0"));

    Verification verification{lab().sandbox, {}, problem};
    KernelProcess process(verification, lab().toolchain.build(problem, source).value());
    fmt::print("its first call, on {}: {:.2f} s\n", format_bytes(problem.bytes()),
               process.call(trials.all().front()).round_trip_us / 1e6);
}

std::vector<double> ranks_of(const std::vector<double>& values) {
    std::vector<double> ranks;
    for (const double value : values) {
        const auto below = std::ranges::count_if(values, [&](double other) { return other < value; });
        ranks.push_back(static_cast<double>(below) +
                        static_cast<double>(std::ranges::count(values, value) - 1) / 2);
    }
    return ranks;
}

double spearman(const std::vector<double>& first, const std::vector<double>& second) {
    const double mean = static_cast<double>(first.size() - 1) / 2;
    const auto moment = [&](const std::vector<double>& a, const std::vector<double>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
               mean * mean * static_cast<double>(a.size());
    };
    const auto a = ranks_of(first);
    const auto b = ranks_of(second);
    return moment(a, b) / std::sqrt(moment(a, a) * moment(b, b));
}

/// Estimates each candidate at its task's written sizes. The list's lines are CANDIDATE,TASK,MEASURED_MS.
void rank_against_hardware(const fs::path& list, const std::string& chip, Seconds limit) {
    Oracle oracle(lab().sandbox, {}, {.studies_tasks = false, .paper_trials = 0});
    std::vector<double> measured;
    std::vector<double> modelled;
    const auto text = read_text_file(list);
    for (const auto line : split(text, '\n')) {
        const auto cells = split(line, ',');
        if (cells.size() != 3) throw InputError("{}: a line needs three cells: {}", list.string(), line);
        try {
            const auto problem = oracle.load(read_task(list.parent_path() / cells[1]),
                                             {.target = "ascend-emu", .fit = Fit::None, .chip = chip});
            Verdict verdict;
            const auto library = pass_static_gates(lab().toolchain, &oracle, problem,
                                                   read_candidate(list.parent_path() / cells[0]), verdict);
            if (!library) throw Rejection("{}{}", verdict.feedback(), verdict.compile.message);
            const auto latency = estimate_latency(lab().sandbox, {}, problem, *library, limit);
            measured.push_back(std::stod(std::string(cells[2])));
            modelled.push_back(latency.microseconds / 1e3);
            fmt::print("{} measured {} ms, modelled {:.4f} ms, {}", cells[0], measured.back(),
                       modelled.back(), latency.profile.bottleneck);
            for (const auto& [part, share] : latency.profile.shares)
                fmt::print(", {} {:.0f}%", part, 100 * share);
            fmt::print("\n");
        } catch (const Error& error) {
            fmt::print("{} left out: {}\n", cells[0], abridge(replace_all(error.what(), "\n", " "), 300));
        }
        std::fflush(stdout);
    }
    if (measured.size() > 2)
        fmt::print("Spearman {:.3f} over {} kernels\n", spearman(measured, modelled), measured.size());
}

}  // namespace
}  // namespace evokernel::testing

int main(int count, char** words) try {
    using namespace evokernel::testing;
    const std::string_view which = count > 1 ? words[1] : "";
    if (which == "ladder") return climb_ladder() ? 0 : 1;
    if (which == "speed")
        measure_speed();
    else if (which == "rank" && count > 3)
        rank_against_hardware(words[2], words[3], evokernel::Seconds(count > 4 ? std::stod(words[4]) : 120));
    else
        throw evokernel::InputError("say which benchmark: ladder, speed or rank LIST.csv CHIP [SECONDS]");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
