#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/launch.h"

namespace evokernel_emu {
namespace {

using evokernel::runner::DeviceReport;
using evokernel::runner::Region;

uint8_t* split_from = nullptr;

Chip modelled_chip;
std::vector<Launch> pending;

void open(evokernel::runner::Say say, const char* settings) {
    report_through(say);
    std::istringstream(settings) >> modelled_chip;
}

void adopt(std::span<const Region> regions) {
    global_memory.tensors.resize(regions.size());
    auto start = UINTPTR_MAX;
    std::uintptr_t end = 0;
    for (std::size_t i = 0; const auto& region : regions) {
        // The tensors keep their checkers' tables from call to call, unless their sizes vary.
        auto& tensor = global_memory.tensors[i++];
        if (tensor.bytes != region.bytes) tensor = {};
        static_cast<Region&>(tensor) = region;
        tensor.cached_bytes = 0;
        if (!region.writable || region.bytes == 0) continue;
        start = std::min(start, reinterpret_cast<std::uintptr_t>(region.begin));
        end = std::max(end, reinterpret_cast<std::uintptr_t>(region.begin + region.bytes));
    }
    global_memory.writable_start = start;
    global_memory.writable_span = end - std::min(start, end);
}

DeviceReport synchronise(const Region* regions, std::size_t count, bool estimates) {
    const auto launches = std::exchange(pending, {});
    if (launches.empty()) return {};
    adopt({regions, count});
    global_memory.holds_data = !estimates;

    std::vector<LaunchUsage> usage;
    usage.reserve(launches.size());
    for (const auto& launch : launches) {
        system_workspace() = split_from = nullptr;
        usage.push_back(run_launch(launch, estimates));
    }
    return {launches.size(), report_profile(usage)};
}

}  // namespace

const Chip& chip() { return modelled_chip; }

uint8_t*& system_workspace() {
    static uint8_t* workspace = nullptr;
    return workspace;
}

uint8_t* split_workspace(uint8_t* whole) {
    if (split_from == nullptr) system_workspace() = split_from = whole;
    return split_from == nullptr ? nullptr : split_from + (16 << 20);
}

bool is_workspace_split() { return split_from != nullptr; }

void enqueue_launch(uint32_t blocks, void (*kernel)(const void*), const void* arguments, std::size_t bytes) {
    if (running_core != nullptr) fault("launch", "a kernel launches another", "Launch both from host code");
    pending.push_back({blocks, kernel, std::vector<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1),
                       __builtin_return_address(0)});
    std::memcpy(pending.back().arguments.data(), arguments, bytes);
}

extern "C" const evokernel::runner::Device evokernel_device{open, synchronise};

}  // namespace evokernel_emu
