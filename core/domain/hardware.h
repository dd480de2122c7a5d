#pragma once

#include <cstdint>
#include <string>

namespace evokernel {

/// The language that a target's kernels are written in.
enum class Dialect { Cpu, AscendC, Cuda };

/// What a schedule needs to know of the device that will run it.
struct Hardware {
    std::string name;
    Dialect dialect = Dialect::Cpu;
    int cores = 1;
    int vector_lanes = 4;  ///< of float32
    int vector_registers = 16;
    std::int64_t local_bytes = 0;  ///< each core's own fast memory: L2 cache, unified buffer or shared memory
    std::int64_t shared_cache_bytes = 0;
};

}  // namespace evokernel
