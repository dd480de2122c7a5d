#pragma once

#include "core/domain/verdict.h"

namespace evokernel {

/// A device often lets some of the emulator's warnings pass, and so does the paper's check. They are faults
/// all the same: this marks the first of them as one, and throws Rejection.
void reject_lucky_faults(std::vector<Finding>& findings);

}  // namespace evokernel
