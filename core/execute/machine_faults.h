#pragma once

#include <string_view>

// Tells a job that the machine let down from one that failed by itself.
namespace evokernel {

/// Whether a job with this status never started, or was ended from outside: by a person, a scheduler, a limit
/// of the user's or the out-of-memory killer.
bool was_ended_by_machine(int status);

/// Whether a tool says that the system refused it something. Lines that quote a source do not count.
bool tells_of_machine_fault(std::string_view output);

}  // namespace evokernel
