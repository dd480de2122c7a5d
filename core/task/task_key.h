#pragma once

#include <string>

#include "core/domain/problem.h"

namespace evokernel {

/// A module's text without the empty lines that the cut has left, which only keep its line numbers.
std::string module_key(const std::string& text);

/// Names what was passed to a task, and the libraries that it loaded. Empty if there are none.
std::string surroundings_key(const TaskSource& task);

/// Names a task's content with its sizes, type and mode: all that its answers depend on.
std::string content_key(const Problem& problem);

}  // namespace evokernel
