#pragma once

#include "core/compiler/emit/code.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// The body of one nest's kernel. Each buffer in `arguments` is a GlobalTensor of its own name.
struct AscendKernel {
    Code body;
    std::set<BufferId> arguments;
    std::int64_t blocks = 1;
};

/// Element by element, on one core: scalar writes from several would share cache lines, and lose updates.
AscendKernel scalar_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic);

/// Vector calls on tiles copied through queues. Nothing if some tile would not be one run of memory.
std::optional<AscendKernel> vector_kernel(const Plan& plan, const Nest& nest, const Knobs& knobs,
                                          const Hardware& hardware, Arithmetic& arithmetic);

}  // namespace evokernel::compiler
