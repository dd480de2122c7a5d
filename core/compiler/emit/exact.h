#pragma once

#include "core/compiler/emit/code.h"

namespace evokernel::compiler {

/// How a dialect reaches single elements.
struct ElementAccess {
    /// An expression of any type that casts to the access's own.
    std::function<std::string(const Access&)> load;
    std::function<void(const Access&, const std::string& value)> store;
};

/// Whose functions compute an exponential and its kin.
enum class Maths { Builtins, Library, Helpers };

/// Writes one row of an exact nest as plain scalar code, given the indices of the rows.
void write_exact_row(Code& code, const Nest& nest, Maths maths, const ElementAccess& memory,
                     Arithmetic& helpers);

}  // namespace evokernel::compiler
