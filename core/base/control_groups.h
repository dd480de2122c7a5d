#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace evokernel {

/// What a container or a batch job lets a process use.
struct Allowance {
    std::int64_t memory_bytes = std::numeric_limits<std::int64_t>::max();
    std::int64_t cores = std::numeric_limits<std::int64_t>::max();
};

/// The tightest limits of the groups in `membership`, which is a /proc/PID/cgroup, and of those above them.
Allowance allowance_of(std::string_view membership, const std::string& mount = "/sys/fs/cgroup");

}  // namespace evokernel
