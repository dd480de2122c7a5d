#pragma once

#include <stop_token>
#include <string>

namespace evokernel {

/// Whether there is no Python with PyTorch, and the user has named none.
bool needs_python_set_up(const std::stop_token& stop);

/// What `set_up_python` would do, as a question for the user.
std::string python_set_up_offer();

/// Installs PyTorch and the embedding model for this user, where they are missing. Progress goes to standard
/// error. Throws EnvironmentError.
void set_up_python();

}  // namespace evokernel
