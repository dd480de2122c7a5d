#include <algorithm>
#include <cmath>
#include <map>

#include "core/backend/ascend/emulator/chip.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/launch.h"

namespace evokernel_emu {
namespace {

double bytes_per_cycle(double terabytes_per_second) { return terabytes_per_second * 1e6 / chip().megahertz; }

/// The share of cached traffic that goes on to main memory. A call is timed when it has run before, so data
/// that fits L2 is there already. Otherwise each byte misses at first, and then by how little of it L2 holds.
double l2_miss_rate(std::span<const LaunchUsage> launches) {
    double traffic = 0;
    double sampled = 1;
    for (const auto& launch : launches) {
        traffic += launch.traffic.cached;
        sampled =
            std::min(sampled, static_cast<double>(launch.blocks_run) / static_cast<double>(launch.blocks));
    }
    double footprint = 0;
    for (const auto& tensor : global_memory.tensors)
        footprint += std::min(tensor.cached_bytes / sampled, static_cast<double>(tensor.bytes));
    const auto capacity = std::trunc(chip().l2_mib * (1 << 20));
    if (footprint <= capacity || traffic == 0) return 0;
    const double first_uses = std::min(footprint / traffic, 1.0);
    return first_uses + (1 - first_uses) * (1 - capacity / footprint);
}

/// What the traffic alone would take.
double memory_cycles(const Traffic& traffic, double miss_rate) {
    const double from_memory = traffic.bypassing + traffic.cached * miss_rate;
    return std::max(from_memory / bytes_per_cycle(chip().memory_tb_per_s * costs::kShareOfMemoryPeak),
                    traffic.cached / bytes_per_cycle(chip().l2_tb_per_s * costs::kShareOfL2Peak));
}

/// Sums over a call's launches, in cycles.
struct Totals {
    double elapsed = 0;
    double start_up = 0;
    double memory = 0;
    double cores = 0;  ///< elapsed, weighted by the share of the chip's cores that are at work
    PerPipe<double> busy{};

    double share(Pipe pipe) const { return busy[index_of(pipe)] / elapsed; }
};

std::string percent(double share) { return text_of(std::lround(100 * share), "%"); }

struct Diagnosis {
    const char* bottleneck;
    std::string text;
};

Diagnosis diagnose(const Totals& totals) {
    const double cores = totals.cores / totals.elapsed;
    const double memory = totals.memory / totals.elapsed;
    const double copies = std::max(totals.share(Pipe::CopyIn), totals.share(Pipe::CopyOut));
    const double cube = totals.share(Pipe::Cube);
    const double arithmetic = std::max(cube, totals.share(Pipe::Vector));
    const auto busy = [](const char* what, double share, const char* cure) {
        return text_of(what, " is busy ", percent(share), " of the time. ", cure);
    };
    if (totals.share(Pipe::Scalar) > 0.5) {
        return {"scalar",
                busy("The scalar unit", totals.share(Pipe::Scalar),
                     "Replace loops of GetValue and SetValue with copies and vector calls on long tiles.")};
    }
    if (memory > 0.75) {
        return {"memory",
                text_of("The traffic alone needs ", percent(memory),
                        " of the time. Move fewer bytes: fuse passes, and let data that is read once "
                        "bypass L2 when the tensors exceed it.")};
    }
    if (cores < 0.75) {
        const auto all =
            cube > 0 ? text_of(chip().cube_cores, " cube") : text_of(chip().vector_cores, " vector");
        return {"cores", text_of("Only ", percent(cores),
                                 " of the chip's cores are at work. Launch a block for each of its ", all,
                                 " cores, and give them equal parts.")};
    }
    if (arithmetic > 0.5 && arithmetic >= copies) {
        return {"compute", cube == arithmetic
                               ? busy("The cube unit", cube,
                                      "Use large base blocks that divide the matrices, and 16-bit inputs "
                                      "where the task has them.")
                               : busy("The vector unit", arithmetic,
                                      "Make fewer and longer calls, and prefer cheap ones to Div and Exp.")};
    }
    if (copies > 0.6)
        return {"memory",
                busy("A copy pipe", copies, "Copy at least 16 KiB at once, and each byte only once.")};
    if (totals.start_up > 0.5 * totals.elapsed)
        return {"waiting", "There is little work for each launch. Fuse kernels, or use fewer cores."};
    return {"waiting",
            "No pipe is busy for long, as each waits for another. Give the queues two buffers, use larger "
            "tiles, and drop barriers that are not needed."};
}

}  // namespace

double report_profile(std::span<const LaunchUsage> launches) {
    const double miss_rate = l2_miss_rate(launches);
    Totals totals;
    std::map<Site, double> elapsed_by_site;
    std::int64_t blocks = 0;
    std::int64_t blocks_run = 0;
    for (const auto& launch : launches) {
        const double start_up =
            (costs::kLaunchMicroseconds + costs::kLaunchMicrosecondsPerCore * launch.cores) *
            chip().megahertz;
        const double memory = memory_cycles(launch.traffic, miss_rate);
        // Cores queue for memory at random, so the two limits blend where they are close.
        const double running = std::hypot(launch.slowest_core, memory);
        const double stretch = running / launch.slowest_core;
        if (&launch == launches.data()) {
            const auto microseconds = [&](double cycles) {
                return (start_up + cycles * stretch) / chip().megahertz;
            };
            for (const auto& [pipe, start, end, site] : launch.spans)
                report("span", kPipeNames[index_of(pipe)], microseconds(start), microseconds(end),
                       offset_of(site));
        }
        totals.elapsed += start_up + running;
        elapsed_by_site[launch.site] += start_up + running;
        totals.start_up += start_up;
        totals.memory += memory;
        totals.cores +=
            (start_up + running) * launch.share_of_cores * launch.average_core / launch.slowest_core;
        for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
            // The wait for memory is spent in the copies.
            const bool copies = pipe == index_of(Pipe::CopyIn) || pipe == index_of(Pipe::CopyOut);
            totals.busy[pipe] += launch.busy[pipe] * (copies ? stretch : 1);
        }
        blocks += launch.blocks;
        blocks_run += launch.blocks_run;
    }

    for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
        if (pipe != index_of(Pipe::Cube) || totals.busy[pipe] > 0)
            report("share", kPipeNames[pipe], totals.busy[pipe] / totals.elapsed);
    }
    for (const auto& [site, cycles] : elapsed_by_site)
        report("launch", offset_of(site), cycles / chip().megahertz);
    report("share", "memory", totals.memory / totals.elapsed);
    report("share", "cores", totals.cores / totals.elapsed);
    const double scale = blocks_run == 0 ? 1 : static_cast<double>(blocks) / static_cast<double>(blocks_run);
    for (const auto& [site, cycles] : site_cycles.take()) report("cycles", offset_of(site), cycles * scale);

    auto [bottleneck, text] = diagnose(totals);
    if (totals.start_up > 0.1 * totals.elapsed)
        text += text_of(" Launching takes ", percent(totals.start_up / totals.elapsed), " of the time.");
    if (!global_memory.holds_data)
        text +=
            text_of(" Estimated from ", blocks_run, " of ", blocks, " blocks, run on zeros and not checked.");
    report("diagnosis", bottleneck, text);
    return totals.elapsed / chip().megahertz;
}

}  // namespace evokernel_emu
