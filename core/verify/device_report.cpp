#include "core/verify/device_report.h"

#include "core/backend/failures.h"
#include "core/runner/device.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostExplanations = 3;
constexpr std::array<std::string_view, 6> kLuckyFaults{"copy-order",   "padding-write", "capacity",
                                                       "missing-sync", "core-race",     "cache-line"};

/// One line's fields. The candidate shares the device's process, so any may be missing.
class Fields {
public:
    explicit Fields(std::string_view line) {
        for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos;
             line.remove_prefix(tab + 1))
            fields_.push_back(printable(line.substr(0, tab)));
    }

    std::string text(std::size_t index) const { return index < fields_.size() ? fields_[index] : ""; }
    double number(std::size_t index) const { return std::strtod(text(index).c_str(), nullptr); }
    std::uint64_t site(std::size_t index) const { return std::strtoull(text(index).c_str(), nullptr, 10); }

    bool is_finding() const { return text(0) == "warning" || text(0) == "violation"; }
    std::vector<std::uint64_t> sites() const {
        if (is_finding()) return {site(2), site(3)};
        return {text(0) == "cycles" || text(0) == "launch" ? site(1) : text(0) == "span" ? site(4) : 0};
    }

private:
    std::vector<std::string> fields_;
};

Finding finding_from(const Fields& fields, const SourceLines& lines) {
    const auto [file, line] = lines.at(fields.site(2));
    const auto other = lines.at(fields.site(3)).place();
    return {
        .file = file,
        .line = line,
        .rule = fields.text(1),
        .message = replace_all(fields.text(4), runner::kOtherLine, other.empty() ? "an earlier line" : other),
        .is_warning = fields.text(0) == "warning"};
}

}  // namespace

DeviceReport DeviceReport::read(const std::vector<std::string>& said, SourceLines& lines) {
    const std::vector<Fields> all(said.begin(), said.end());
    std::set<std::uint64_t> sites;
    for (const auto& fields : all) std::ranges::copy(fields.sites(), std::inserter(sites, sites.end()));
    lines.resolve(sites);

    DeviceReport report;
    auto& profile = report.profile;
    for (const auto& fields : all) {
        const auto kind = fields.text(0);
        if (fields.is_finding()) {
            report.findings.push_back(finding_from(fields, lines));
        } else if (kind == "lacking") {
            report.lacking = fields.text(1);
        } else if (kind == "share") {
            profile.shares[fields.text(1)] = fields.number(2);
        } else if (kind == "part") {
            profile.parts.push_back({"", fields.number(1)});
        } else if (kind == "launch") {
            profile.parts.push_back({lines.at(fields.site(1)).place(), fields.number(2)});
        } else if (kind == "figure") {
            profile.figures[fields.text(1)] = fields.number(2);
        } else if (kind == "span") {
            profile.timeline.push_back(
                {fields.text(1), fields.number(2), fields.number(3), lines.payer_of(fields.site(4)).place()});
        } else if (kind == "diagnosis") {
            profile.bottleneck = fields.text(1);
            profile.diagnosis = fields.text(2);
        } else if (const auto place = lines.payer_of(fields.site(1)).place();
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
