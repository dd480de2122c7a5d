#pragma once

#include "core/domain/problem.h"

// A task in words, by which memory is searched.
namespace evokernel {

/// Its traits, operators and 16-bit types. Memory items are tagged with them.
std::vector<std::string> tags_of(const Problem& problem);

/// What its author calls things: the task's name, then the names in its source, less those that all tasks
/// have.
std::vector<std::string> names_in(const Problem& problem);

/// Its docstrings and comments.
std::string prose_in(const Problem& problem);

/// The words of some of its operators, or of all if none is given, and of what follows from them together,
/// such as "attention".
std::vector<std::string> needs_of(const Problem& problem, std::vector<std::string> operators = {});

}  // namespace evokernel
