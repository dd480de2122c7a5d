#pragma once

#include <string>

#include "core/compiler/ir/nest.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// C++ with GCC's vector extensions and OpenMP, which calls no library.
std::string emit_cpu(const Plan& plan, const Knobs& knobs, const Hardware& hardware);

/// Ascend C, with a kernel launch for each nest.
std::string emit_ascend(const Plan& plan, const Knobs& knobs, const Hardware& hardware);

/// CUDA C++, with a kernel launch for each nest.
std::string emit_cuda(const Plan& plan, const Knobs& knobs, const Hardware& hardware);

}  // namespace evokernel::compiler
