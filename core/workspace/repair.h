#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

struct Repair {
    std::string
        fault;      ///< what was wrong with the database; empty if nothing was, and then it was not rebuilt
    fs::path kept;  ///< a copy of the damaged database, if there was one
    std::size_t attempts = 0;
    std::size_t items = 0;
    std::size_t updates = 0;
    std::vector<std::string> mended;  ///< what was done to the history, each in a sentence
    std::vector<std::string> losses;  ///< what could not be brought back, likewise
};

/// The name that a target's kernels have in a commit.
using CandidateFile = std::function<std::string(const std::string& target)>;

/// Checks a workspace's database and its history, in full and against each other, and mends each from the
/// other.
Repair repair_workspace(
    const fs::path& folder, const CandidateFile& candidate_file = [](const auto&) { return "kernel.cpp"; });

}  // namespace evokernel
