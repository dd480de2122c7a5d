#include "core/backend/target.h"
#include "core/base/machine.h"

namespace evokernel {

Target cpu_target() {
    const auto& machine = this_machine();
    return {
        .name = "cpu",
        .extension = ".cpp",
        .latency_kind = LatencyKind::Measured,
        .hardware = {.name = fmt::format("{}, {} threads", machine.processor, machine.cores),
                     .dialect = Dialect::Cpu,
                     .cores = machine.cores,
                     .vector_lanes = machine.vector_bytes / 4,
                     .vector_registers = machine.vector_registers,
                     .local_bytes = machine.l2_bytes,
                     .shared_cache_bytes = machine.last_level_bytes},
        .compile_flags = {"-std=c++20", "-O2", "-march=native", "-fopenmp", "-ffp-contract=fast",
                          "-fno-math-errno", "-fno-trapping-math", "-fvect-cost-model=dynamic"},
        .slowest_flops = 2e8,
    };
}

}  // namespace evokernel
