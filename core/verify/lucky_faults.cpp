#include "core/verify/lucky_faults.h"

#include "core/verify/device_report.h"
#include "core/verify/kernel_process.h"

namespace evokernel {

void reject_lucky_faults(std::vector<Finding>& findings) {
    for (auto& finding : findings) {
        if (finding.rule != "padding-write" && finding.rule != "capacity") continue;
        finding.is_warning = false;
        throw Rejection("run-time failure: {}", describe(finding));
    }
}

}  // namespace evokernel
