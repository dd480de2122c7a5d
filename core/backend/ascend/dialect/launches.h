#pragma once

#include "core/compiler/dialect.h"

namespace evokernel::compiler::ascend {

/// A nest as a kernel of its own.
NestCode print_launch(const NestJob& job, Helpers& helpers);

/// Nests as functions of one kernel, in which all cores wait for each other between two of them. One of
/// scalar code keeps its own launch, since other cores would not see what is still in its cache.
std::vector<NestCode> print_joined(std::span<const NestJob> jobs, Helpers& helpers);

}  // namespace evokernel::compiler::ascend
