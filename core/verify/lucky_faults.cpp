#include "core/verify/lucky_faults.h"

#include "core/verify/device_report.h"
#include "core/verify/kernel_process.h"

namespace evokernel {
namespace {

constexpr std::array<std::string_view, 5> kLuckyFaults{"padding-write", "capacity", "missing-sync",
                                                       "core-race", "cache-line"};

}  // namespace

void reject_lucky_faults(std::vector<Finding>& findings) {
    for (auto& finding : findings) {
        if (std::ranges::count(kLuckyFaults, finding.rule) == 0) continue;
        finding.is_warning = false;
        throw Rejection("run-time failure: {}", describe(finding));
    }
}

}  // namespace evokernel
