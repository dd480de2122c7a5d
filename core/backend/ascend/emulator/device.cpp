#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/division.h"
#include "core/backend/ascend/emulator/launch.h"
#include "core/backend/ascend/emulator/profile.h"
#include "core/backend/ascend/emulator/whole_timeline.h"

namespace evokernel_emu {
namespace {

using evokernel::runner::DeviceReport;
using evokernel::runner::Region;

uint8_t* split_from = nullptr;

std::vector<Launch> pending;

struct KernelHalf {
    Kernel kernel;
    KernelType type;
};
std::vector<KernelHalf> vector_halves;
std::vector<KernelHalf> cube_halves;

void open(evokernel::runner::Say say, const char* settings) {
    report_through(say);
    survive_divisions_by_zero();
    std::istringstream(settings) >> chip;
}

void adopt(std::span<const Region> regions) {
    global_memory.tensors.resize(regions.size());
    auto start = UINTPTR_MAX;
    std::uintptr_t end = 0;
    double bytes = 0;
    for (std::size_t i = 0; const auto& region : regions) {
        // The tensors keep their checkers' tables from call to call, unless their sizes vary.
        auto& tensor = global_memory.tensors[i++];
        if (tensor.bytes != region.bytes) tensor = {};
        static_cast<Region&>(tensor) = region;

        if (region.bytes == 0) continue;
        bytes += static_cast<double>(region.bytes);
        start = std::min(start, reinterpret_cast<std::uintptr_t>(region.begin));
        end = std::max(end, reinterpret_cast<std::uintptr_t>(region.begin + region.bytes));
    }
    global_memory.may_exceed_l2 = bytes > chip.l2_mib * (1 << 20);
    global_memory.start = start;
    global_memory.span = end - std::min(start, end);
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
    report_survey();
    return {launches.size(), report_profile(usage)};
}

void inspect(const char* text, evokernel::runner::Listen listen) {
    std::istringstream words(text);
    std::string wish;
    words >> wish;
    whole_timeline.is_wanted = wish == "timeline";
    if (wish == "survey") begin_survey(words);
    if (wish == "debug") begin_debugging(words, listen);
}

}  // namespace

uint8_t*& system_workspace() {
    static uint8_t* workspace = nullptr;
    return workspace;
}

uint8_t* split_workspace(uint8_t* whole) {
    if (split_from == nullptr) system_workspace() = split_from = whole;
    return split_from == nullptr ? nullptr : split_from + (16 << 20);
}

bool is_workspace_split() { return split_from != nullptr; }

bool register_half(Kernel kernel, bool is_cube, KernelType type) {
    (is_cube ? cube_halves : vector_halves).push_back({kernel, type});
    return true;
}

void enqueue_launch(uint32_t blocks, Kernel kernel, const void* arguments, std::size_t bytes) {
    if (running_core != nullptr) fault("launch", "a kernel launches another", "Launch both from host code");
    auto& launch = pending.emplace_back(
        Launch{.blocks = blocks,
               .vector_half = kernel,
               .arguments = std::vector<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1),
               .site = __builtin_return_address(0)});
    if (const auto half = std::ranges::find(vector_halves, kernel, &KernelHalf::kernel);
        half != vector_halves.end()) {
        if (cube_halves.size() != vector_halves.size())
            not_emulated("host code that differs between a kernel's two halves");
        launch.cube_half = cube_halves[static_cast<std::size_t>(half - vector_halves.begin())].kernel;
        launch.type = half->type;
    }
    std::memcpy(pending.back().arguments.data(), arguments, bytes);
}

extern "C" const evokernel::runner::Device evokernel_device{
    .open = open, .synchronise = synchronise, .inspect = inspect};

}  // namespace evokernel_emu
