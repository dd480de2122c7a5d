#pragma once

#include "core/backend/toolchain.h"
#include "core/verify/kernel_process.h"

namespace evokernel {

/// The least time that a problem's traffic and its arithmetic each take on this machine.
struct Roofline {
    double memory_us = 0;
    double compute_us = 0;
    bool knows_compute = true;  ///< of a GPU or an NPU, only the memory's published peak is known

    double floor_us() const { return std::max(memory_us, compute_us); }
    Profile profile_at(double microseconds) const;
};

/// Times probe kernels on the problem's own buffers, as candidates are timed. Cached for each machine.
Roofline measure_roofline(Verification& verification, const Toolchain& toolchain, const Trials& trials);

}  // namespace evokernel
