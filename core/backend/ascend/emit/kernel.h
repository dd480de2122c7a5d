#pragma once

#include "core/compiler/emit/code.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// The body of one nest's kernel. Each buffer in `arguments` is a GlobalTensor of its own name.
struct AscendKernel {
    std::string summary;  ///< of its schedule
    Code body;
    std::set<BufferId> arguments;
    std::string blocks = "1";
    std::string tiling;  ///< for the cube cores only: the host's expression for its TCubeTiling

    /// Makes `buffer` an argument, and returns its name.
    const std::string& tensor(const Plan& plan, BufferId buffer);

    /// The place of the element that `access` reaches, and that element in the access's type.
    std::string place(const Plan& plan, const Nest& nest, const Access& access);
    std::string number(const Plan& plan, const Nest& nest, const Access& access);
};

/// An axis that the cores share out in pieces of `step`, a constant named `step_name`.
struct SharedAxis {
    std::string index;
    Size extent;
    std::int64_t step = 1;
    std::string step_name;
};

/// Opens the loop in which each block takes its pieces, and sets how many blocks there are.
void open_parts(AscendKernel& kernel, const std::vector<SharedAxis>& axes, std::int64_t cores);

/// The type of a tensor's elements. Truth values are bytes, since no vector call takes bool.
std::string_view ascend_type(DType type);

/// Element by element, on one core: scalar writes from several would share cache lines, and lose updates.
AscendKernel scalar_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic);
AscendKernel exact_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic);

/// Vector calls on tiles copied through queues. Nothing for a scatter, or if no tile fits.
std::optional<AscendKernel> vector_kernel(const Plan& plan, const Nest& nest, const Knobs& knobs,
                                          const Hardware& hardware, Arithmetic& arithmetic);

}  // namespace evokernel::compiler
