#pragma once

#include "core/compiler/loops/tiling.h"

// `tensorise S dots`: products whose instructions take several terms in each lane.
namespace evokernel::compiler::cpu {

/// On a processor that has such instructions.
std::int64_t terms_in_lane(DType type);

/// Empty if the product can use them.
std::string_view why_not_in_dots(const Site& site, const Contraction& product);

/// As `Dialect::retype`. It narrows both operands, or neither.
void narrow_for_dots(Plan& plan, const Nest& nest, const Tiling& asked);

}  // namespace evokernel::compiler::cpu
