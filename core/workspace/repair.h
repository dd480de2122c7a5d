#pragma once

#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

struct Repair {
    std::string fault;  ///< what was wrong; empty if nothing was, and then nothing was changed
    fs::path kept;      ///< a copy of the damaged database, if there was one
    std::size_t attempts = 0;
    std::size_t items = 0;
    std::size_t updates = 0;
    std::vector<std::string> losses;  ///< what could not be brought back, each in a sentence
};

/// Checks a workspace's database, page by page and against the history. If it is damaged, missing or behind,
/// builds a new one from the history and from whatever the old one still gives.
Repair repair_workspace(const fs::path& folder);

}  // namespace evokernel
