// Holds generated pointwise kernels against plain copies; docs/benchmarks.md has the results. Run it on an
// idle machine:
//   evokernel-bandwidth-bench TASK...
#include "core/task/task_files.h"
#include "core/verify/roofline.h"
#include "core/verify/timing.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

constexpr std::size_t kCalls = 30;

/// The C library's copy of the first input to the first output, with a piece for each thread.
std::string library_copy(const Problem& problem) {
    return fmt::format(R"(#include <omp.h>
#include <cstdint>
#include <cstring>
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {{
#pragma omp parallel
    {{
        const size_t piece = {}UL / omp_get_num_threads(), start = piece * omp_get_thread_num();
        std::memcpy((char*)out[0] + start, (const char*)in[0] + start, piece);
    }}
}})",
                       std::min(problem.inputs.front().bytes(), problem.outputs.front().bytes()));
}

void measure(const fs::path& file) {
    const auto problem = lab().load(read_task(file).text);
    const auto trials = lab().oracle.trials(problem, {});
    Verification verification{lab().sandbox, {}, problem};
    std::vector<Contender> contenders;
    const auto enter = [&](const std::string& source, bool checked) {
        contenders.push_back(
            kernel_contender(verification, lab().toolchain.build(problem, source).value(), trials, checked));
    };
    enter(library_copy(problem), false);
    for (const auto& probe : find_target("cpu").probes().traffic) enter(probe, false);
    const auto copies = contenders.size();
    for (const auto* more : {"unroll * 2; without bypass", "unroll * 2", "unroll * 4"})
        enter(source_for(problem, tuned_schedule(more)), true);

    std::vector<double> medians;
    for (const auto& calls :
         take_turns(contenders, [](const Samples& so_far, Seconds) { return so_far[0].size() >= kCalls; }))
        medians.push_back(estimate(calls).median);
    const double copy = std::ranges::min(std::span(medians).first(copies));
    const double kernel = std::ranges::min(std::span(medians).subspan(copies));
    fmt::print("{:<28.28} kernel {:6.0f} us, copy {:6.0f} us at {:4.1f} GB/s: {:3.0f}%\n",
               file.stem().string(), kernel, copy, static_cast<double>(problem.bytes()) / copy / 1e3,
               100 * copy / kernel);
    std::fflush(stdout);
}

}  // namespace
}  // namespace evokernel::testing

int main(int count, char** words) try {
    for (const std::string word : std::span(words + 1, words + count))
        std::ranges::for_each(evokernel::find_task_files(word), evokernel::testing::measure);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
