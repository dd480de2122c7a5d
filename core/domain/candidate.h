#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/domain/source.h"

namespace evokernel {

/// The built-in generator's choices, by knob. It names no size, so it carries over to other tasks.
using Schedule = std::map<std::string, std::int64_t>;

struct Candidate {
    Source source;
    std::string summary;               ///< what this attempt changed, in a few words
    std::optional<Schedule> schedule;  ///< if the built-in generator wrote it
};

/// How the built-in generator's kernels start. The rest of that line states the schedule.
constexpr std::string_view kGeneratedBanner = "// Written by the built-in generator.";

inline bool is_generated(const Source& source) { return source.text().starts_with(kGeneratedBanner); }

inline std::string_view without_banner(const Source& source) {
    return std::string_view(source.text()).substr(is_generated(source) ? source.text().find('\n') + 1 : 0);
}

}  // namespace evokernel
