#pragma once

#include "core/compiler/ir/nest.h"

// Stages and nests as text, for people and for tests.
namespace evokernel::compiler {

/// For an operation that is written in parentheses, or with none round it.
std::string without_parentheses(const std::string& text);

/// The loop index of a stage's axis: i0, i1... for the first `rows`, then j0, j1...
std::string index_name(std::size_t rows, std::size_t axis);
inline std::string index_name(const Nest& nest, std::size_t axis) {
    return index_name(nest.rows.size(), axis);
}

/// The element that `access` reaches, in terms of those indices, before any lookups.
Size address_in(std::size_t rows, const Access& access);

/// "total: for i0 < 4, sum j0 < 64", and what it stores on further lines, which start with `indent`.
std::string text_of(const Frame& frame, const Stage& stage, std::size_t rows, const std::string& indent);

std::string text_of(const Program& program);
std::string text_of(const Plan& plan, const Nest& nest);

}  // namespace evokernel::compiler
