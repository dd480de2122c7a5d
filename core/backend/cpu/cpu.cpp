#include "core/backend/cpu/cpu.h"

#include "core/backend/tools.h"
#include "core/base/machine.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

Probes cpu_probes() {
    constexpr double kFlops = 4e8;
    const auto probe = [](std::string_view file, std::string_view definitions) {
        const auto folder = paths::shared("resources") / "kernels";
        return fmt::format("{}\n{}{}{}", definitions,
                           read_file(folder / "cpu/basics.h") + read_file(folder / "cpu/vector.h"),
                           read_file(folder / "cpu/stream.h"), read_file(folder / "probes" / file));
    };
    return {{probe("traffic.h", "#define PUT store"), probe("traffic.h", "#define PUT stream")},
            probe("arithmetic.h", fmt::format("#define FLOPS {:.0f}", kFlops)),
            kFlops};
}

}  // namespace

Target cpu_target() {
    const auto& machine = this_machine();
    const std::vector<std::string> flags{"-std=c++20",         "-O2",
                                         "-march=native",      "-fopenmp",
                                         "-ffp-contract=fast", "-fno-math-errno",
                                         "-fno-trapping-math", "-fvect-cost-model=dynamic"};
    return {
        .name = "cpu",
        .extension = ".cpp",
        .latency_kind = LatencyKind::Measured,
        .hardware = {.name = fmt::format("{}, {} threads", machine.processor, machine.cores),

                     .cores = machine.cores,
                     .vector_lanes = machine.vector_bytes / 4,
                     .vector_registers = machine.vector_registers,
                     .local_bytes = machine.l2_bytes,
                     .shared_cache_bytes = machine.last_level_bytes},
        // Tables of lines change no instruction.
        .compile_flags = flags + Words{"-gdwarf-4", "-g1"},
        .slowest_flops = 2e8,
        .headers = allow_list("cpu-headers"),
        .symbols = allow_list("cpu-symbols"),
        // GCC would otherwise have all the kernels in a process share one copy of each constant in task.h.
        .destination = {"cpu", "g++", "CXX", flags, {"-fPIC", "-fno-gnu-unique", "-shared", "-w"}},
        .probes = cpu_probes,
    };
}

}  // namespace evokernel
