#pragma once

#include "core/compiler/print/instructions.h"

namespace evokernel::compiler::ascend {

/// The body of one nest's kernel. Each buffer in `arguments` is a GlobalTensor of its own name.
struct AscendKernel : NestBody {
    std::string tiling;         ///< for Matmul only: the host's expression for its TCubeTiling
    std::set<BufferId> tables;  ///< from which a helper reads single numbers

    /// Makes `buffer` an argument, and returns its name.
    const std::string& tensor(const Plan& plan, BufferId buffer);

    /// The place of the element that `access` reaches, and that element in the access's type, whatever its
    /// bounds.
    std::string place(const Plan& plan, const Nest& nest, const Access& access);
    std::string number(const Plan& plan, const Nest& nest, const Access& access);
};

/// Opens the loop in which each block takes its turns of the shared loops, and names their indices.
void open_turns(const NestJob& job, Code& code);

/// The host's expression for how many blocks share those turns.
std::string blocks_of(const NestJob& job);

/// The kernel's own word for that.
inline std::string_view sharers_of(const NestJob& job) {
    return job.shares_launch ? "sharers" : "GetBlockNum()";
}

/// Names the indices of some of a nest's rows, through which `flat` counts.
void name_indices(const Nest& nest, const Axes& axes, std::string_view flat, Code& code);

/// The type of a tensor's elements. Truth values are bytes, since no vector call takes bool.
std::string_view ascend_type(DType type);

/// Element by element, on one core: scalar writes from several would share cache lines, and lose updates.
AscendKernel scalar_kernel(const NestJob& job, Helpers& helpers);

/// Vector calls on tiles copied through queues.
AscendKernel vector_kernel(const NestJob& job, Helpers& helpers);

/// Through Matmul.
AscendKernel cube_kernel(const NestJob& job, Helpers& helpers);

/// With the cube's own instructions.
AscendKernel fractal_kernel(const NestJob& job, Helpers& helpers);
AscendKernel chain_kernel(const NestJob& job, Helpers& helpers);

}  // namespace evokernel::compiler::ascend
