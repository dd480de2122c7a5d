#pragma once

#include <string>
#include <vector>

namespace evokernel::confine {

/// Confines this process and its children to the given paths, with Landlock. False if that cannot be done.
bool restrict_files(const std::vector<std::string>& readable, const std::vector<std::string>& writable);

/// Refuses the system calls that reach the network or other processes, or leave the process group.
/// A device's driver does not start without local sockets.
bool restrict_system_calls(bool may_fork, bool has_local_sockets);

}  // namespace evokernel::confine
