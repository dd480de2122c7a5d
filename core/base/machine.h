#pragma once

#include <cstdint>
#include <string>

namespace evokernel {

/// The computer that this program runs on.
struct Machine {
    std::string processor;
    std::string features;  ///< the instruction-set flags, which decide what a native build may use
    int cores = 1;         ///< physical cores that this process may use
    int vector_bytes = 16;
    int vector_registers = 16;
    std::int64_t l2_bytes = 0;
    std::int64_t last_level_bytes = 0;
    std::int64_t memory_bytes = 0;
    std::string identity;  ///< differs on another computer, and with another share of this one
};

/// Confines this thread, and all that it starts, to so many physical cores. It must come before
/// `this_machine`.
void keep_to_cores(int count);

const Machine& this_machine();

}  // namespace evokernel
