#pragma once

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// What a scatter adds to the element that it replaces, if that is all it does.
std::optional<Expr> addend_of(const Step& step);

}  // namespace evokernel::compiler
