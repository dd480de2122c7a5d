#pragma once

#include "core/compiler/emit/code.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// How a dialect reaches single elements.
struct ElementAccess {
    /// An expression of any type that casts to the access's own.
    std::function<std::string(const Access&)> load;
    std::function<void(const Access&, const std::string& value)> store;
};

/// Writes one row of an exact nest as plain scalar code, given the indices of the rows.
void write_exact_row(Code& code, const Nest& nest, Dialect dialect, const ElementAccess& memory,
                     Arithmetic& helpers);

}  // namespace evokernel::compiler
