#pragma once

#include "core/compiler/print/instructions.h"

namespace evokernel::compiler {

/// How a dialect reaches single elements.
struct ElementAccess {
    /// An expression of any type that casts to the access's own, whatever its bounds.
    std::function<std::string(const Access&)> load;
    std::function<void(const Access&, const std::string& value)> store;
};

/// Whose functions compute an exponential and its kin.
enum class Maths { Builtins, Library, Helpers };

/// Prints one row of a nest as plain scalar code in the task's own types, given the indices of the rows.
void print_elements(const NestJob& job, Maths maths, const ElementAccess& memory, Arithmetic& arithmetic,
                    Code& code);

}  // namespace evokernel::compiler
