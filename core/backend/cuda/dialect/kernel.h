#pragma once

#include "core/compiler/print/instructions.h"

namespace evokernel::compiler::cuda {

/// The body of one launch, of a one-dimensional grid. Its sizes define kThreads.
struct KernelBody : NestBody {
    bool has_engine = false;        ///< `Engine`, which says how much shared memory it needs
    bool fills_core = false;        ///< its block may have all of a multiprocessor's registers
    bool loops_over_tiles = false;  ///< so one block for each multiprocessor is enough
    std::int64_t cluster = 1;       ///< the blocks that share a tile

    /// The name of each tensor map that it takes, and what makes that on the host.
    std::vector<std::pair<std::string, std::string>> maps;
};

/// One for each form of tile.
KernelBody row_kernel(const NestJob& job, Helpers& helpers);
KernelBody product_kernel(const NestJob& job, Helpers& helpers);
KernelBody chain_kernel(const NestJob& job, Helpers& helpers);
KernelBody transpose_kernel(const NestJob& job, Helpers& helpers);

std::string_view type_name(DType type);

}  // namespace evokernel::compiler::cuda
