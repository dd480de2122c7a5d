#include "core/verify/device_line.h"

namespace evokernel {

void resolve_sites(const std::vector<DeviceLine>& said, SourceLines& lines) {
    static const std::map<std::string, std::vector<std::size_t>> kSiteFields{
        {"warning", {2, 3}}, {"violation", {2, 3}}, {"cycles", {1}}, {"launch", {1}}, {"printed", {1}},
        {"site", {1}},       {"span", {4}},         {"buffer", {4}}, {"queue", {4}},  {"flag", {2}}};
    std::set<std::uint64_t> offsets;
    for (const auto& line : said) {
        const auto fields = kSiteFields.find(line.kind());
        if (fields == kSiteFields.end()) continue;
        for (const auto field : fields->second)
            std::ranges::copy(line.site(field), std::inserter(offsets, offsets.end()));
    }
    lines.resolve(offsets);
}

}  // namespace evokernel
