#pragma once

#include <functional>

#include "core/search/search.h"
#include "core/workspace/history.h"

namespace evokernel::testing {

/// A source starts with its own latency, or with "wrong".
Verdict stand_in_verdict(const Problem& problem, const Source& candidate, const std::optional<Rival>& rival);

/// The real loop and the real workspace, with a generator and a verifier that take no time. Whatever stops
/// it, and however often, it makes the same attempts.
class StandInRun {
public:
    static constexpr int kProblems = 3;

    explicit StandInRun(const fs::path& folder);

    /// Gives the problem with the fewest attempts another. A source is its own latency, or "wrong"; without
    /// one, the generator draws it.
    const Attempt& attempt(const std::string& source = "", int problems = kProblems);

    Records records;

private:
    struct Writer;
    std::shared_ptr<Writer> writer_;
    Search search_;
};

/// Everything that was tried and learned, without the commits, which depend on the time.
std::string digest_of(const Records& records);

/// What `git` prints in the workspace's history. It must succeed.
std::string git(const fs::path& folder, std::vector<std::string> words);

/// The commits that a workspace's branches end in.
inline std::vector<std::string> tips_in(const fs::path& workspace) {
    std::vector<std::string> tips;
    for (const auto& [name, commit] : History(workspace / "history.git").refs("refs/heads/"))
        tips.push_back(commit);
    return tips;
}

}  // namespace evokernel::testing
