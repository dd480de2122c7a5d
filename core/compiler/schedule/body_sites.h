#pragma once

#include "core/compiler/ir/program.h"
#include "core/domain/candidate.h"

// Finding a body's work in another task, whose schedule may have fused that work with its neighbours.
namespace evokernel::compiler {

/// Gives `body` its `lowered_key`, unless its ports are not just what those `operators` read and write in
/// `plain`.
void set_lowered_key(const Program& plain, const std::vector<std::size_t>& operators, Body& body);

/// A copy of `body` for each run of stages that has that key, with the name and the ports that it has there.
std::vector<Body> sites_of(const Program& plain, const Body& body);

}  // namespace evokernel::compiler
