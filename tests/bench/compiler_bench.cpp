// How long the compiler takes to write a kernel: for each sample, and for a transformer of more and more
// layers.
#include <chrono>

#include "core/backend/language/language.h"
#include "core/task/task_files.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

constexpr std::array kTargetNames{"cpu", "ascend-emu", "cuda"};

/// From the graph to the source, at the best of three.
double milliseconds_for(Problem problem, const char* target) {
    problem.target = target;
    const auto schedule = tuned_schedule("slice *; keep *; spread *; factor *; fold *; prepare *; prepack *");
    auto least = std::chrono::duration<double, std::milli>::max();
    for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        compiler_for(problem).source_for(schedule);
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    return least.count();
}

void print_row(const TaskSource& task, std::string_view name) {
    const auto problem = lab().oracle.outline(task, {.target = "cpu", .fit = Fit::None, .eval = true}, true);
    fmt::print("{:<26} {:5} nodes", name, problem.graph.value().nodes.size());
    for (const auto* target : kTargetNames)
        fmt::print("  {} {:7.1f} ms", target, milliseconds_for(problem, target));
    fmt::print("\n");
}

}  // namespace
}  // namespace evokernel::testing

int main() try {
    using namespace evokernel;
    for (const auto& name : sample_names())
        testing::print_row(read_task(find_task_files(name).front()), name);
    for (const int layers : {2, 4, 8, 16, 32}) {
        const auto model = fmt::format(
            "self.layers = nn.Sequential(*(nn.TransformerEncoderLayer(256, 4, 1024, 0.0) for _ in "
            "range({})))",
            layers);
        testing::print_row(
            {"layers", testing::task_text("x: self.layers(x)", "torch.randn(128, 4, 256)", model)},
            fmt::format("{} layers", layers));
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
