#pragma once

#include "core/base/text.h"
#include "core/verify/source_lines.h"

namespace evokernel {

/// The fields of one of a device's lines. The candidate shares the device's process, so any may be missing.
class DeviceLine {
public:
    explicit DeviceLine(std::string_view line) {
        for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos;
             line.remove_prefix(tab + 1))
            fields_.push_back(printable(line.substr(0, tab)));
    }

    /// Whether a line on the runner's channel is the device's.
    static bool is_one(std::string_view line) { return line.ends_with('\t'); }

    std::string kind() const { return text(0); }
    std::string text(std::size_t index) const { return index < fields_.size() ? fields_[index] : ""; }
    double number(std::size_t index) const { return std::strtod(text(index).c_str(), nullptr); }
    std::uint64_t whole(std::size_t index) const { return std::strtoull(text(index).c_str(), nullptr, 10); }
    CodeSite site(std::size_t index) const { return read_site(text(index)); }

private:
    std::vector<std::string> fields_;
};

/// Looks up every site that the lines name.
void resolve_sites(const std::vector<DeviceLine>& said, SourceLines& lines);

}  // namespace evokernel
