#include "core/verify/part_times.h"

#include <numeric>

#include "core/base/mapped.h"
#include "core/domain/parted_source.h"
#include "core/verify/on_device.h"
#include "core/verify/statistics.h"
#include "core/verify/turns.h"

namespace evokernel {
namespace {

constexpr double kMostPartCalls = 7;
constexpr double kPartEffortMicroseconds = 2e5;

/// So that they add up to the time that the profile is of, which was taken with more care.
void share_out(const PartedSource& source, const std::vector<double>& times, Latency& latency) {
    const double whole = latency.by_size.empty() ? latency.microseconds : latency.by_size.back().microseconds;
    const double sum = std::accumulate(times.begin(), times.end(), 0.0);
    const auto is_sound = [](double time) { return std::isfinite(time) && time >= 0; };
    if (times.size() != source.parts.size() || !std::ranges::all_of(times, is_sound) || sum == 0) return;
    for (std::size_t i = 0; i < times.size(); ++i)
        latency.profile.parts.push_back({source.parts[i].name, whole * (times[i] / sum)});
}

std::vector<double> launched_by_parts(std::string_view text, std::size_t parts,
                                      const std::vector<PartTime>& launches) {
    const auto sections = sections_of(text);
    std::vector<double> times(parts);
    for (const auto& [place, microseconds] : launches) {
        const auto part = part_at(sections, std::atoi(place.substr(place.rfind(':') + 1).c_str()));
        if (!part) return {};
        times.at(*part) += microseconds;
    }
    // In a file that is built whole, the compiler may make one function of two parts that are alike.
    return std::ranges::count(times, 0.0) == 0 ? times : std::vector<double>();
}

std::vector<double> modelled_one_by_one(Verification& verification, const fs::path& library,
                                        const Trial& trial, std::size_t parts) {
    KernelProcess process(verification, library);
    process.set_up(trial);
    std::vector<double> times(parts);
    for (std::size_t part = 0; part < parts; ++part) times[part] = process.call_part(part).microseconds;
    return verification.arena.judge(trial) ? std::vector<double>() : times;
}

std::vector<double> measured_in_order(Verification& verification, const fs::path& library, const Trial& trial,
                                      std::size_t parts) {
    const TimingLock lock(verification);
    KernelProcess process(verification, library, std::identity(), KernelProcess::Purpose::Timing);
    const auto first = process.time_parts(trial, parts);
    if (verification.arena.judge(trial)) return {};
    // The first call pays for starting, which matters unless it is a long one.
    const auto repeats = std::min(kMostPartCalls, kPartEffortMicroseconds / first.microseconds);
    Samples samples(parts);
    for (int call = 0; call == 0 || call < repeats; ++call) {
        const auto times = (repeats < 1 ? first : process.time_parts(trial, parts)).profile.parts;
        if (times.size() != parts) return {};
        for (std::size_t part = 0; part < parts; ++part) samples[part].push_back(times[part].microseconds);
    }
    return mapped(samples, [](const auto& each) { return estimate(each).median; });
}

}  // namespace

void record_modelled_parts(std::string_view source, Latency& latency) {
    const auto launches = std::exchange(latency.profile.parts, {});
    const auto parted = PartedSource::read(source);
    if (!parted) return;
    const auto count = parted->parts.size();
    share_out(*parted, count == 1 ? std::vector{1.0} : launched_by_parts(source, count, launches), latency);
}

void record_parts(Verification& verification, std::string_view source, const fs::path& library,
                  const Trials& trials, Latency& latency) {
    if (latency.is_disturbed) return;
    record_modelled_parts(source, latency);
    const auto parted = PartedSource::read(source);
    if (!parted || parted->parts.empty() || !latency.profile.parts.empty()) return;

    const AsideFromVerdict aside(verification);
    const auto take = latency.kind == LatencyKind::Modelled ? modelled_one_by_one : measured_in_order;
    try {
        share_out(*parted, take(verification, library, trials.all().front(), parted->parts.size()), latency);
    } catch (const Rejection&) {  // NOLINT(bugprone-empty-catch): only `run` has to work
    } catch (const Disturbed&) {  // NOLINT(bugprone-empty-catch)
    }
}

}  // namespace evokernel
