#include "core/backend/ascend/emulator/profile.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/diagnosis.h"
#include "core/backend/ascend/emulator/memory_time.h"
#include "core/backend/ascend/emulator/whole_timeline.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kLaunchesShown = 16;
constexpr std::size_t kSpansOfLaterLaunches = 48;
constexpr double kLeastWaitShown = 0.05;

double microseconds(double cycles) { return cycles / chip.megahertz; }

/// One launch's time, in cycles.
struct LaunchTime {
    LaunchTime(const LaunchUsage& launch, std::span<const MemoryTime> by_phase)
        : start_up(costs::kLaunchMicroseconds * chip.megahertz +
                   chip.costs.launch_of_core * std::max(launch.kinds[0].cores, launch.kinds[1].cores)) {
        for (std::size_t i = 0; i < by_phase.size(); ++i) add(launch.phases[i], by_phase[i]);
        stretch = running / launch.slowest_core;
    }

    void add(const Phase& phase, const MemoryTime& memory) {
        // Longer copies hold a core up as far as it is busy with them.
        const double queueing =
            std::max(memory.crowded[0] * phase.copying_in[0], memory.crowded[1] * phase.copying_in[1]) /
            std::max(phase.average_core, 1.0);
        // Cores queue for memory at random, so the limits blend where they are close.
        const auto cube = [](double limit) { return limit * limit * limit; };
        running +=
            std::cbrt(cube(phase.slowest_core + queueing) + cube(memory.in_memory) + cube(memory.in_l2)) +
            costs::kExposedShareOfMisses * memory.in_memory;
        crowded += queueing;
        moving += std::max(memory.in_memory, memory.in_l2);
        least_moving += memory.least;
        missed_bytes += memory.missed_bytes;
    }

    double whole() const { return start_up + running; }

    double start_up;
    double crowded = 0;
    double running = 0;
    double moving = 0;
    double least_moving = 0;
    double missed_bytes = 0;
    double stretch = 1;
};

void report_spans(const LaunchUsage& launch, const LaunchTime& time, double before) {
    const auto at = [&](double cycles) {
        return microseconds(before + time.start_up + cycles * time.stretch);
    };
    for (std::size_t kind = 0; kind < 2; ++kind) {
        const std::span spans(launch.kinds[kind].spans);
        for (const auto& [pipe, start, end, site] :
             before == 0 ? spans : spans.first(std::min(spans.size(), kSpansOfLaterLaunches)))
            report("span", kPipeNames[kind][index_of(pipe)], at(start), at(end), offsets_of(site));
    }
}

void report_whole(const LaunchUsage& launch, std::size_t index, const LaunchTime& time, double before) {
    const double running_from = microseconds(before + time.start_up);
    report("started", microseconds(before), running_from, microseconds(before + time.whole()),
           number_of(launch.site));
    whole_timeline.report_launch(index, running_from, microseconds(time.stretch));
}

void add_launch(const LaunchUsage& launch, const LaunchTime& time, Totals& totals) {
    totals.elapsed += time.whole();
    totals.start_up += time.start_up;
    totals.crowded += time.crowded;
    totals.memory += time.moving;
    totals.cores += time.whole() * launch.share_of_cores * launch.average_core / launch.slowest_core;
    for (std::size_t kind = 0; kind < 2; ++kind) {
        auto use = launch.kinds[kind].pipes;
        // The wait for memory is spent in the copies.
        for (const Pipe pipe : {Pipe::CopyIn, Pipe::CopyOut}) use.busy[index_of(pipe)] *= time.stretch;
        totals.kinds[kind].add(use, 1);
    }
}

/// The arithmetic that it does, on all of the chip's cores, or the bytes that it must take from main memory.
double least_cycles(const LaunchUsage& launch, const LaunchTime& time) {
    const auto& [vector, cube] = launch.kinds;
    const auto work = [](const CoreUsage& kind, Pipe pipe) {
        return kind.pipes.busy[index_of(pipe)] * kind.cores;
    };
    return std::max(
        {time.least_moving, work(vector, Pipe::Vector) / chip.vector_cores,
         (vector.pipes.multiplying * vector.cores + cube.pipes.multiplying * cube.cores) / chip.cube_cores});
}

void report_pipes(const Totals& totals) {
    std::map<std::string, double> shares;
    for (std::size_t kind = 0; kind < 2; ++kind) {
        const auto& use = totals.kinds[kind];
        for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
            if (use.busy[pipe] > 0 || (kind == 0 && pipe < index_of(Pipe::Cube) && use.busy[0] > 0))
                shares[kPipeNames[kind][pipe]] += use.busy[pipe] / totals.elapsed;
            // A pipe with little to do waits nearly always, which says nothing.
            if (pipe == 0 || use.busy[pipe] < kLeastWaitShown * totals.elapsed) continue;
            for (std::size_t cause = 0; cause <= kOtherCores; ++cause) {
                if (use.waited[pipe][cause] >= kLeastWaitShown * totals.elapsed)
                    report("figure",
                           text_of(kPipeNames[kind][pipe], " waits for ", kPipeNames[kind][cause], " (us)"),
                           microseconds(use.waited[pipe][cause]));
            }
        }
    }
    for (const auto& [name, share] : shares) report("share", name, share);
}

}  // namespace

double report_profile(std::span<const LaunchUsage> launches) {
    const auto by_phase = memory_times(launches);
    std::span memory(by_phase);
    Totals totals;
    std::map<Site, double> elapsed_by_site;
    std::map<std::string, double> figures{{"lower bound (us)", costs::kLaunchMicroseconds}};
    std::int64_t blocks = 0;
    std::int64_t blocks_run = 0;
    for (std::size_t index = 0; index < launches.size(); ++index) {
        const auto& launch = launches[index];
        const LaunchTime time(launch, memory.first(launch.phases.size()));
        memory = memory.subspan(launch.phases.size());
        if (index < kLaunchesShown) report_spans(launch, time, totals.elapsed);
        if (whole_timeline.is_wanted) report_whole(launch, index, time, totals.elapsed);
        add_launch(launch, time, totals);
        elapsed_by_site[launch.site] += time.whole();
        figures["lower bound (us)"] += microseconds(least_cycles(launch, time));
        figures["slowest core (us)"] += microseconds(time.running);
        figures["average core (us)"] += microseconds(launch.average_core * time.stretch);
        if (time.missed_bytes > 0) figures["main memory (MB)"] += time.missed_bytes / 1e6;
        blocks += launch.blocks;
        blocks_run += launch.blocks_run;
    }
    whole_timeline.clear();
    report_pipes(totals);
    for (const auto& [name, figure] : figures) report("figure", name, figure);
    for (const auto& [site, cycles] : elapsed_by_site)
        report("launch", offsets_of(site), microseconds(cycles));
    report("share", "memory", totals.memory / totals.elapsed);
    report("share", "cores", totals.cores / totals.elapsed);
    const double scale = blocks_run == 0 ? 1 : static_cast<double>(blocks) / static_cast<double>(blocks_run);
    for (const auto& [site, cycles] : site_cycles.take()) report("cycles", offsets_of(site), cycles * scale);

    auto [bottleneck, text] = diagnose(totals);
    if (!global_memory.holds_data)
        text +=
            text_of(" Estimated from ", blocks_run, " of ", blocks, " blocks, run on zeros and not checked.");
    report("diagnosis", bottleneck, text);
    return microseconds(totals.elapsed);
}

}  // namespace evokernel_emu
