#pragma once

#include <functional>

#include "core/base/process.h"
#include "core/domain/names.h"

namespace evokernel {

enum class Health { Good, Warning, Missing, Failed };
constexpr auto enum_names(Health) { return std::array{"good", "warning", "missing", "failed"}; }

struct Checkup {
    std::string subject;  ///< "this machine" or a host, and perhaps a target
    std::string item;
    Health health = Health::Good;
    std::string detail;
    std::string remedy;
};

/// Adds each command of this thread to `transcript`, with its output, while it exists.
ProcessWitness transcribe(std::string& transcript);

/// Checks what every target needs on this machine, or else what `target` does, ending with one small Add that
/// is built, run and profiled. The checkups have no subject.
std::vector<Checkup> check_here(const std::string& target, bool allow_no_sandbox,
                                const std::stop_token& stop);

}  // namespace evokernel
