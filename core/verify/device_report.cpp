#include "core/verify/device_report.h"

#include "core/backend/failures.h"
#include "core/runner/device.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostExplanations = 3;
constexpr std::array<std::string_view, 6> kLuckyFaults{"copy-order",   "padding-write", "capacity",
                                                       "missing-sync", "core-race",     "cache-line"};

Finding finding_from(const DeviceLine& fields, const SourceLines& lines) {
    auto stack = lines.stack_at(fields.site(2));
    auto other_stack = lines.stack_at(fields.site(3));
    const auto [file, line] = lines.own_line(stack);
    const auto other = lines.own_line(other_stack).place();
    return {
        .file = file,
        .line = line,
        .rule = fields.text(1),
        .message = replace_all(fields.text(4), runner::kOtherLine, other.empty() ? "an earlier line" : other),
        .is_warning = fields.kind() == "warning",
        .stack = std::move(stack),
        .other_stack = std::move(other_stack)};
}

}  // namespace

DeviceReport DeviceReport::read(const std::vector<DeviceLine>& said, SourceLines& lines) {
    resolve_sites(said, lines);
    DeviceReport report;
    auto& profile = report.profile;
    bool is_line_open = false;
    for (const auto& fields : said) {
        const auto kind = fields.kind();
        if (kind == "warning" || kind == "violation") {
            report.findings.push_back(finding_from(fields, lines));
        } else if (kind == "printed") {
            if (!is_line_open || report.printed.back().core != fields.text(2))
                report.printed.push_back({lines.own_line(lines.stack_at(fields.site(1))), fields.text(2)});
            report.printed.back().text += fields.text(4);
            is_line_open = fields.text(3) == "0";
        } else if (kind == "lacking") {
            report.lacking = fields.text(1);
        } else if (kind == "share") {
            profile.shares[fields.text(1)] = fields.number(2);
        } else if (kind == "part") {
            profile.parts.push_back({"", fields.number(1)});
        } else if (kind == "launch") {
            profile.parts.push_back({lines.at(fields.whole(1)).place(), fields.number(2)});
        } else if (kind == "figure") {
            profile.figures[fields.text(1)] = fields.number(2);
        } else if (kind == "span") {
            profile.timeline.push_back({fields.text(1), fields.number(2), fields.number(3),
                                        lines.payer_of(fields.whole(4)).place()});
        } else if (kind == "diagnosis") {
            profile.bottleneck = fields.text(1);
            profile.diagnosis = fields.text(2);
        } else if (const auto place = lines.payer_of(fields.whole(1)).place();
                   kind == "cycles" && !place.empty()) {
            profile.line_cycles[place] += fields.number(2);
        }
    }
    std::ranges::stable_sort(profile.timeline, {}, &PipeSpan::start_us);
    return report;
}

std::string describe(const Finding& finding) {
    const auto place = SourceLine{finding.file, finding.line}.place();
    return fmt::format("{}{}{} [{}]", place, place.empty() ? "" : ": ", finding.message, finding.rule);
}

void reject_lucky_faults(std::vector<Finding>& findings) {
    for (auto& finding : findings) {
        if (std::ranges::count(kLuckyFaults, finding.rule) == 0) continue;
        finding.is_warning = false;
        throw Rejection("run-time failure: {}", describe(finding));
    }
}

void record_findings(const std::vector<Finding>& findings, Verdict& verdict) {
    std::size_t explanations = 0;
    for (const auto& finding : findings) {
        const auto is_same = [&](const Finding& other) {
            return std::tie(other.file, other.line, other.rule) ==
                   std::tie(finding.file, finding.line, finding.rule);
        };
        const auto is_its_fault = [&](const Finding& other) { return !other.is_warning && is_same(other); };
        if (std::ranges::any_of(verdict.findings, is_same) ||
            (finding.is_warning && std::ranges::any_of(findings, is_its_fault)))
            continue;
        verdict.findings.push_back(finding);
        if (!finding.is_warning) continue;
        verdict.warnings.push_back(describe(finding));
        if (verdict.correctness.status == GateStatus::Failed && explanations++ < kMostExplanations)
            verdict.correctness.message += "\nA possible cause: " + describe(finding);
    }
}

}  // namespace evokernel
