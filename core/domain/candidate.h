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

}  // namespace evokernel
