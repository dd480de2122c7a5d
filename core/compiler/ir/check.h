#pragma once

#include "core/compiler/ir/nest.h"

// What every pass must leave true. Each gives the first fault that it finds, or nothing.
namespace evokernel::compiler {

std::optional<std::string> fault_in(const Program& program);
std::optional<std::string> fault_in(const Plan& plan);

}  // namespace evokernel::compiler
