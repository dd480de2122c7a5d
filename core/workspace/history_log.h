#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace evokernel {

class History;

struct LoggedCommit {
    std::string hash;
    std::string author;
    std::int64_t seconds = 0;
    std::string message;
    std::vector<std::string> branches;
};

/// The latest commits that any ref leads to, the newest first.
std::vector<LoggedCommit> latest_commits(const History& history, std::size_t most);

}  // namespace evokernel
