// Holds generated Ascend kernels against the emulator's roofline; docs/benchmarks.md has the results.
//   evokernel-roofline-bench [dtype=TYPE] [fit=FIT] [sources=FOLDER] [steps=STEPS] TASK...
#include <cmath>
#include <regex>

#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/task/task_files.h"
#include "core/verify/device_report.h"
#include "core/verify/kernel.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

namespace costs = evokernel_emu::costs;

struct Settings {
    TaskOptions options{.target = "ascend-emu"};
    std::string changes = "keep *; inline * costly; spread *";
    fs::path sources;
};

/// From the loops of each nest: a launch has a block for each turn of those that are shared, up to the cores.
double launch_microseconds(const Problem& problem, const Schedule& schedule) {
    static const std::regex kShared(R"(< (\d+)(?: by (\d+))?, shared)");
    const auto chip = find_chip(problem.chip);
    const auto loops = compiler_on(problem.target, problem).text_of(compiler::Level::Loops, schedule);
    double total = 0;
    for (auto start = loops.find("\nnest "); start != std::string::npos;) {
        const auto end = loops.find("\nnest ", start + 1);
        const auto nest = loops.substr(start, end - start);
        double turns = 1;
        for (std::sregex_iterator loop(nest.begin(), nest.end(), kShared); loop != std::sregex_iterator();
             ++loop)
            turns *= std::ceil(std::stod((*loop)[1]) / ((*loop)[2].matched ? std::stod((*loop)[2]) : 1));
        const double cores = contains(nest, "block of") ? chip.cube_cores : chip.vector_cores;
        total +=
            costs::kLaunchMicroseconds + chip.costs.launch_of_core / chip.megahertz * std::min(turns, cores);
        start = end;
    }
    return total;
}

double bytes_of(const std::vector<TensorSpec>& tensors) {
    double total = 0;
    for (const auto& tensor : tensors) total += static_cast<double>(tensor.bytes());
    return total;
}

/// The time that the task's bytes need in L2 or in the vector cores' copy pipes, or its arithmetic on the
/// cubes.
double roofline_microseconds(const Problem& problem, bool uses_cube) {
    const auto chip = find_chip(problem.chip);
    const double in = bytes_of(problem.inputs);
    const double out = bytes_of(problem.outputs);
    const double products_per_cycle = problem.inputs.front().dtype == DType::Float32 ? 1024 : 4096;
    const double cycles =
        uses_cube ? problem.flops / 2 / products_per_cycle / chip.cube_cores
                  : std::max(in / chip.costs.copy_bytes_per_cycle, out / costs::kCopyOutBytesPerCycle) /
                        chip.vector_cores;
    return std::max(cycles / chip.megahertz, (in + out) / (chip.l2_tb_per_s * 1e6 * costs::kShareOfL2Peak));
}

void measure(const fs::path& file, const Settings& settings) {
    const auto problem = lab().load(read_task(file).text, settings.options);
    const auto source = source_for(problem, tuned_schedule(settings.changes));
    if (!settings.sources.empty()) write_file(settings.sources / (file.stem().string() + ".asc"), source);
    const auto library = lab().toolchain.build(problem, source);
    if (!library) throw Rejection("{}", library.error());
    Verification verification{lab().sandbox, {}, problem};
    const auto trials = lab().oracle.trials(problem, {}, Oracle::Depth::Single);
    KernelProcess process(verification, *library);
    auto call = check_trials(verification, process, trials);
    if (!verification.findings.empty()) throw Rejection("{}", describe(verification.findings.front()));

    const double launches = launch_microseconds(problem, tuned_schedule(settings.changes));
    const double roofline = roofline_microseconds(problem, contains(source, "Matmul<"));
    fmt::print(
        "{:<28.28} {:7.1f} us, launches {:5.1f}, roofline {:5.1f}: {:5.2f}x; vector unit {:3.0f}%, cube "
        "{:3.0f}%\n",
        file.stem().string(), call.microseconds, launches, roofline,
        (call.microseconds - launches) / roofline, 100 * call.profile.shares["vector"],
        100 * call.profile.shares["cube"]);
}

void set(Settings& settings, const std::string& name, const std::string& value) {
    if (name == "dtype")
        settings.options.dtype = parse_name<DType>(value);
    else if (name == "fit")
        settings.options.fit = parse_name<Fit>(value);
    else if (name == "steps")
        settings.changes += "\n" + value;
    else if (name == "sources")
        settings.sources = value;
    else
        throw InputError("there is no setting `{}`", name);
}

}  // namespace
}  // namespace evokernel::testing

int main(int count, char** words) try {
    evokernel::testing::Settings settings;
    int status = 0;
    for (const std::string word : std::span(words + 1, words + count)) {
        if (const auto sign = word.find('='); sign != std::string::npos) {
            evokernel::testing::set(settings, word.substr(0, sign), word.substr(sign + 1));
            continue;
        }
        for (const auto& file : evokernel::find_task_files(word)) {
            try {
                evokernel::testing::measure(file, settings);
            } catch (const evokernel::Error& error) {
                fmt::print("{} failed: {}\n", file.stem().string(), error.what());
                status = 1;
            }
            std::fflush(stdout);
        }
    }
    return status;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
