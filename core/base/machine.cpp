#include "core/base/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <span>
#include <sstream>

#include "core/base/control_groups.h"
#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

std::string first_line(const std::string& file) {
    std::ifstream stream(file);
    std::string line;
    std::getline(stream, line);
    return line;
}

std::string cpuinfo_field(std::initializer_list<std::string_view> names) {
    std::ifstream stream("/proc/cpuinfo");
    for (std::string line; std::getline(stream, line);) {
        if (std::ranges::any_of(names, [&](auto name) { return line.starts_with(name); })) {
            return std::string(trim(line.substr(line.find(':') + 1)));
        }
    }
    return "unknown";
}

/// The processors that this thread may run on, by physical core.
std::map<std::string, std::vector<int>> allowed_cores() {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::map<std::string, std::vector<int>> cores;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (!CPU_ISSET(cpu, &allowed)) continue;
        const auto siblings =
            first_line(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
        cores[siblings.empty() ? std::to_string(cpu) : siblings].push_back(cpu);
    }
    return cores;
}

int usable_cores(const Allowance& allowance) {
    const auto cores = allowed_cores();
    // More threads than a quota pays for would be stopped in the middle of every call.
    return static_cast<int>(
        std::max<std::int64_t>(1, std::min<std::int64_t>(std::ssize(cores), allowance.cores)));
}

std::int64_t cache_bytes(int index, std::int64_t if_unknown) {
    const auto size = first_line(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index));
    return size.ends_with('K') ? std::stoll(size) << 10 : if_unknown;
}

Machine detect() {
    std::ostringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    const auto allowance = allowance_of(membership.str());
    Machine machine;
    machine.processor = cpuinfo_field({"model name", "CPU part"});
    machine.features = " " + cpuinfo_field({"flags", "Features"}) + " ";
    machine.cores = usable_cores(allowance);
    const auto has = [&](std::string_view flag) {
        return contains(machine.features, fmt::format(" {} ", flag));
    };
    machine.vector_bytes = has("avx512f") ? 64 : has("avx") ? 32 : 16;
    machine.vector_registers = has("avx512f") || has("asimd") ? 32 : 16;
    machine.l2_bytes = cache_bytes(2, 512 << 10);
    machine.last_level_bytes = cache_bytes(3, 8 << 20);
    machine.memory_bytes =
        std::min<std::int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), allowance.memory_bytes);
    machine.identity =
        content_hash({first_line("/etc/machine-id"), machine.processor, machine.features,
                      fmt::format("{} {} {}", machine.cores, machine.l2_bytes, machine.last_level_bytes)})
            .substr(0, 12);
    return machine;
}

}  // namespace

void keep_to_cores(int count) {
    auto cores = mapped(allowed_cores(), [](const auto& core) { return core.second; });
    if (count > std::ssize(cores))
        throw InputError("there can be only one thread for each physical core, and this program may use {}",
                         cores.size());
    std::ranges::sort(cores);  // neighbours share a cache
    cpu_set_t kept;
    CPU_ZERO(&kept);
    for (const auto& core : std::span(cores).first(static_cast<std::size_t>(count))) {
        for (const int cpu : core) CPU_SET(cpu, &kept);
    }
    sched_setaffinity(0, sizeof kept, &kept);
}

const Machine& this_machine() {
    static const Machine machine = detect();
    return machine;
}

}  // namespace evokernel
