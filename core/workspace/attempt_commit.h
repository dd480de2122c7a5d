#pragma once

#include "core/workspace/contents.h"
#include "core/workspace/history.h"

namespace evokernel {

/// What an attempt's commit holds, which is enough to store the attempt again.
struct AttemptCommit {
    Problem problem;
    Attempt attempt;
    MemoryChange learned;
    std::int64_t sequence = 0;  ///< its place in the workspace; 0 if it was committed in format 1
    std::int64_t seconds = 0;

    /// Nothing if the commit is no attempt.
    static std::optional<AttemptCommit> read(const History& history, const std::string& commit);
};

/// Commits an attempt with what was learned from it. The attempt gets the commit's hash, and `learned` gets
/// that as its origin, and the attempt's updates. No ref reaches the commit yet.
void commit_attempt(const History& history, const Problem& problem, std::string_view candidate_file,
                    std::int64_t sequence, Attempt& attempt, MemoryChange& learned);

/// The start of the names of a problem's branches, to which an attempt's number or "best" is added.
std::string branches_of(const Problem& problem);

}  // namespace evokernel
