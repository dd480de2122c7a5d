#pragma once

#include "core/compiler/print/instructions.h"

namespace evokernel::compiler::cuda {

/// The bodies of one launch, of a one-dimensional grid, for each form of tile. Each defines kThreads.
NestBody row_kernel(const NestJob& job, Helpers& helpers);
NestBody product_kernel(const NestJob& job, Helpers& helpers);
NestBody transpose_kernel(const NestJob& job, Helpers& helpers);

std::string_view type_name(DType type);

}  // namespace evokernel::compiler::cuda
