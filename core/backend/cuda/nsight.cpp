#include "core/backend/cuda/nsight.h"

namespace evokernel {
namespace {

constexpr auto kNanoseconds = "gpu__time_duration.sum";

struct Metric {
    const char* column;
    const char* name;
    bool is_share;  ///< a percentage of a peak; the others become figures
};

constexpr std::array<Metric, 10> kMetrics{{
    {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "memory", true},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed", "compute", true},
    {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "l2", true},
    {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "l1", true},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", "tensor", true},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", "occupancy", true},
    {"launch__registers_per_thread", "registers per thread", false},
    {"launch__waves_per_multiprocessor", "waves of blocks", false},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", "loaded bytes used (%)", false},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "shared-memory bank conflicts", false},
}};

std::pair<const char*, const char*> diagnose(const Profile& profile) {
    const auto share = [&](const char* name) {
        return profile.shares.contains(name) ? profile.shares.at(name) : 0;
    };
    const auto is_below = [&](const char* name, double limit) {
        const auto found = profile.figures.find(name);
        return found != profile.figures.end() && found->second > 0 && found->second < limit;
    };
    if (share("memory") > 0.7)
        return {
            "memory",
            "The GPU's memory is near its limit. Move fewer bytes: fuse passes, and read each tensor once."};
    if (is_below("loaded bytes used (%)", 60))
        return {
            "memory",
            "Loads fetch sectors that they barely use. Let neighbouring threads read neighbouring elements."};
    if (std::max(share("l1"), share("l2")) > std::max(0.7, share("compute")))
        return {"memory",
                "A cache or shared memory is the limit. Reuse values in registers, load 16 bytes at once, "
                "and pad tiles against bank conflicts."};
    if (share("compute") > 0.6)
        return {"compute",
                "The multiprocessors are the limit. Use tensor cores for 16-bit products, and cut index "
                "arithmetic."};
    if (is_below("waves of blocks", 0.5))
        return {"cores",
                "The grid does not fill the GPU. Launch more blocks, splitting a reduction if need be."};
    return {"waiting",
            "Warps mostly wait. Keep more loads in flight for each thread, raise the occupancy, and drop "
            "barriers."};
}

}  // namespace

std::string nsight_metrics() {
    std::string list = kNanoseconds;
    for (const auto& metric : kMetrics) list += fmt::format(",{}", metric.column);
    return list;
}

tl::expected<Profile, std::string> read_nsight_csv(std::string_view log) {
    if (contains(log, "ERR_NVGPUCTRPERM"))
        return tl::unexpected<std::string>("this user may not read the GPU's counters (ERR_NVGPUCTRPERM)");
    const auto kernels = readings_in(log.substr(std::min(log.find("\"ID\""), log.size())), kNanoseconds);
    double nanoseconds = 0;
    for (const auto& kernel : kernels) nanoseconds += kernel.at(kNanoseconds);
    if (nanoseconds <= 0) return tl::unexpected<std::string>("ncu saw no kernel: " + abridge(trim(log), 300));

    Profile profile{.figures = {{"kernels", static_cast<double>(kernels.size())},
                                {"kernel time (us)", nanoseconds / 1e3}}};
    for (const auto& kernel : kernels) {
        for (const auto& [column, name, is_share] : kMetrics) {
            if (const auto found = kernel.find(column); found != kernel.end()) {
                (is_share ? profile.shares : profile.figures)[name] +=
                    found->second / (is_share ? 100 : 1) * kernel.at(kNanoseconds) / nanoseconds;
            }
        }
    }
    std::tie(profile.bottleneck, profile.diagnosis) = diagnose(profile);
    return profile;
}

}  // namespace evokernel
