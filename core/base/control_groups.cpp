#include "core/base/control_groups.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/base/text.h"

namespace evokernel {
namespace {

/// Version 2's files and then version 1's. Where there is no limit they say "max" or -1.
void tighten(Allowance& allowance, const std::filesystem::path& group) {
    for (const auto* file : {"memory.max", "memory.limit_in_bytes"}) {
        if (std::int64_t bytes = 0; std::ifstream(group / file) >> bytes && bytes > 0)
            allowance.memory_bytes = std::min(allowance.memory_bytes, bytes);
    }
    std::int64_t quota = 0;
    std::int64_t period = 0;
    const bool is_read = std::ifstream(group / "cpu.max") >> quota >> period ||
                         (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                          std::ifstream(group / "cpu.cfs_period_us") >> period);
    if (is_read && quota > 0 && period > 0) allowance.cores = std::min(allowance.cores, quota / period);
}

}  // namespace

Allowance allowance_of(std::string_view membership, const std::string& mount) {
    Allowance allowance;
    for (const auto line : split(membership, '\n')) {
        const auto fields = split(line, ':');  // a number, the controllers of version 1, and a path
        if (fields.size() < 3) continue;
        // From the top down, since a container may have its own group there, under another name.
        auto group = std::filesystem::path(mount) / fields[1];
        const auto path = line.substr(fields[0].size() + fields[1].size() + 2);
        for (const auto name : split(path, '/')) tighten(allowance, group /= name);
    }
    return allowance;
}

}  // namespace evokernel
