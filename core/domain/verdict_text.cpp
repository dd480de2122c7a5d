#include "core/domain/verdict_text.h"

#include <numeric>

#include "core/base/mapped.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

std::string describe_times(const Baseline& baseline) {
    auto text = baseline.module_us ? fmt::format("ModelNew {}, ", format_duration(*baseline.module_us)) : "";
    text +=
        fmt::format("bare kernel {}, eager {}, torch.compile {}", format_duration(baseline.kernel_us),
                    format_duration(baseline.eager_us),
                    baseline.compiled_us ? format_duration(*baseline.compiled_us) : baseline.compiled_note);
    if (baseline.compiled_us && baseline.sizes.empty()) text += fmt::format(" ({})", baseline.compiled_note);
    for (const auto& other : baseline.others) {
        if (other.microseconds)
            text += fmt::format(", {} {}", other.name, format_duration(*other.microseconds));
    }
    return text;
}

/// In their order, with only the slowest of many.
std::string describe_part_times(const Latency& latency) {
    constexpr std::size_t kMostShown = 12;
    const auto& parts = latency.profile.parts;
    if (parts.empty()) return "";
    auto times = mapped(parts, &PartTime::microseconds);
    const double whole = std::accumulate(times.begin(), times.end(), 0.0);
    std::ranges::sort(times, std::greater{});
    const double least = times[std::min(kMostShown, times.size()) - 1];
    const auto entry = [&](std::string_view name, double time) {
        return fmt::format("{} {} ({:.0f}%)", name, format_duration(time), 100 * time / whole);
    };
    std::vector<std::string> shown;
    double rest = 0;
    for (const auto& [name, time] : parts) {
        if (time >= least)
            shown.push_back(entry(name, time));
        else
            rest += time;
    }
    if (const auto others = parts.size() - shown.size(); others > 0)
        shown.push_back(entry(fmt::format("and {} more", others), rest));
    return fmt::format("\nParts, {} in place: {}.", name_of(latency.kind), join(shown, ", "));
}

std::string describe_factor(const Baseline& baseline) {
    const auto speedup = baseline.speedup();
    return speedup ? fmt::format("{:.2f}x", *speedup)
                   : fmt::format("the bare kernel is {:.2f}x", baseline.kernel_speedup());
}

std::string describe_preparation(const Latency& latency) {
    if (!latency.preparation) return "";
    return fmt::format("\nNot counted: `prepare` takes {} {} for each new set of weights, and keeps {}.",
                       format_duration(latency.preparation->microseconds), name_of(latency.kind),
                       format_bytes(latency.preparation->bytes));
}

}  // namespace

std::string describe_result(const Verdict& verdict) {
    if (verdict.awaits_timing()) return "right, not timed";
    if (verdict.latency)
        return fmt::format("{} {}{}", format_duration(verdict.latency->microseconds),
                           name_of(verdict.latency->kind), verdict.latency->by_size.empty() ? "" : " (mean)");
    if (verdict.anti_hack.status == GateStatus::Failed) return "failed anti-hack";
    if (verdict.compile.status == GateStatus::Failed) return "failed to compile";
    return verdict.correctness.status == GateStatus::Failed ? "failed correctness" : "undecided";
}

std::string describe_mean(const Latency& latency) {
    const bool is_weighted = !latency.by_size.empty() && latency.by_size.front().weight;
    return fmt::format("{}mean of {} sizes", is_weighted ? "weighted " : "", latency.by_size.size());
}

std::string describe_outcome(const Verdict& verdict) {
    auto text =
        fmt::format("{} under the {} check", name_of(verdict.outcome()), name_of(verdict.settings.check));
    if (!verdict.is_shrunken || verdict.at_written_sizes.status == GateStatus::Failed) return text;
    return fmt::format("{}, at shrunken sizes{}", text,
                       verdict.feasible() ? "; it " + describe_written_check(verdict.at_written_sizes) : "");
}

std::string describe_written_check(const Gate& gate) {
    const auto* result = gate.status == GateStatus::Passed   ? "passed"
                         : gate.status == GateStatus::Failed ? "FAILED"
                                                             : "was not checked";
    return fmt::format("{} at the written sizes{}{}", result, gate.message.empty() ? "" : ": ", gate.message);
}

std::string describe_standing(const Verdict& verdict) {
    if (!verdict.feasible()) return "";
    if (!verdict.comparison) return "first feasible";
    const auto [standing, speedup] = *verdict.comparison;
    if (standing == Standing::Undecided)
        return verdict.awaits_timing() ? "undecided, as the machine was busy" : "not compared";
    if (standing == Standing::Tie) return "tie with the best";
    const int digits = speedup > 0.99 && speedup < 1.01 ? 3 : 2;
    return standing == Standing::Faster ? fmt::format("new best, {:.{}f}x", speedup, digits)
                                        : fmt::format("{:.{}f}x slower", 1 / speedup, digits);
}

std::string describe_timing(const Latency& latency) {
    if (latency.is_disturbed) return "not timed, since the machine was busy. A later run tries again.";
    auto text = fmt::format("{} {} on {}", format_duration(latency.microseconds), name_of(latency.kind),
                            latency.device);
    if (latency.kind == LatencyKind::Measured)
        text += fmt::format(" (median of {} calls; {} to {})", latency.samples, format_duration(latency.low),
                            format_duration(latency.high));
    if (latency.whole_call_us)
        text += fmt::format("; the whole call takes {}", format_duration(*latency.whole_call_us));
    if (!latency.by_size.empty()) text += ", the geometric mean of:";
    for (const auto& at : latency.by_size) {
        text +=
            fmt::format("\n- {}: {} ({}){}", format_sizes(at.sizes), format_duration(at.microseconds),
                        at.bottleneck, at.weight ? fmt::format(", weighing {:.0f}%", 100 * *at.weight) : "");
    }
    return latency.by_size.empty() ? text + "." : text;
}

std::string describe_latency(const Latency& latency) {
    if (latency.is_disturbed) return describe_timing(latency);
    const bool is_measured = latency.kind == LatencyKind::Measured;
    const auto text =
        describe_timing(latency) + (latency.by_size.empty() ? "\n" : "\nAt the last of these: ");
    const auto& profile = latency.profile;
    std::vector<std::string> shares;
    shares.reserve(profile.shares.size());
    for (const auto& [name, share] : profile.shares)
        shares.push_back(fmt::format("{} {:.0f}%", name, 100 * share));
    std::string figures;
    for (const auto& [name, figure] : profile.figures)
        figures += fmt::format("{} {} {:.{}f}", figures.empty() ? "\nFigures:" : ",", name, figure,
                               figure >= 100 ? 0 : 2);
    return fmt::format(
        "{}{}, {:.3g} MFLOP. Bottleneck: {}. {}: {}.{}{}{}{}", text,
        format_bytes(static_cast<std::int64_t>(profile.bytes)), profile.flops / 1e6, profile.bottleneck,
        is_measured && profile.figures.empty() ? "Share of the roofline" : "In use", join(shares, ", "),
        figures.empty() ? "" : figures + ".", profile.diagnosis.empty() ? "" : "\n" + profile.diagnosis,
        describe_part_times(latency), describe_preparation(latency));
}

std::string describe_audit(const Audit& audit) {
    if (audit.model.empty()) return std::string(name_of(audit.status));
    return fmt::format("{}, by {}: {}", name_of(audit.status), audit.model, audit.message);
}

std::string describe_baseline(const Baseline& baseline) {
    auto text = fmt::format(
        "{} {}, side by side on {}{}: {}", describe_factor(baseline),
        baseline.others.empty() ? "PyTorch" : "the fastest baseline, " + baseline.fastest().first,
        baseline.device, baseline.by_size.empty() ? "" : ", in the geometric mean", describe_times(baseline));
    if (!baseline.precision.empty()) text += fmt::format(". PyTorch has {}", baseline.precision);
    if (baseline.is_frozen) text += ". The weights are frozen, as by `freeze_prepared_weights()`";
    if (!baseline.module_us) text += ". ModelNew was not timed";
    if (!baseline.module_note.empty())
        text += (baseline.module_us ? ". All ran with " : ": ") + baseline.module_note;
    for (const auto& at : baseline.by_size)
        text +=
            fmt::format("\n- {}: {}; {}", format_sizes(at.sizes), describe_factor(at), describe_times(at));
    for (const auto& other : baseline.others) {
        if (!other.microseconds) text += fmt::format("\n{} is left out: {}", other.name, other.failure);
    }
    return text;
}

}  // namespace evokernel
