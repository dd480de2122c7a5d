#pragma once

#include "core/task/oracle.h"
#include "core/verify/kernel_process.h"

namespace evokernel {

struct WrongPart {
    std::string name;  ///< empty if no part can be blamed
    std::string text;  ///< a line to follow the failure's, or nothing
};

/// Runs a kernel part by part, on the trial that it has just failed. After a wrong result, what each part
/// gives is compared with PyTorch's value of it. Nothing for a source that is not made of parts.
WrongPart find_wrong_part(Verification& verification, Oracle& oracle, std::string_view source,
                          const fs::path& library, const CheckSettings& settings);

/// The part that has the line of the first fault among `findings`.
WrongPart part_with_fault(std::string_view source, const std::vector<Finding>& findings);

}  // namespace evokernel
