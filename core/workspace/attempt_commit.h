#pragma once

#include "core/workspace/contents.h"
#include "core/workspace/history.h"

namespace evokernel {

/// What an attempt's commit holds, which is enough to store the attempt again.
struct AttemptCommit {
    Problem problem;  ///< without an id if it is among the lost
    Attempt attempt;
    MemoryChange learned;
    std::int64_t sequence = 0;  ///< its place in the workspace, if the commit tells it
    std::int64_t seconds = 0;
    std::vector<std::string> lost;  ///< the files that are damaged

    /// Nothing if the commit is not the very one that was verified, or if its kernel or its verdict is lost.
    static std::optional<AttemptCommit> read(const History& history, const std::string& commit);
};

/// Commits an attempt with what was learned from it. The attempt gets the commit's hash, and `learned` gets
/// that as its origin, and the attempt's updates. No ref reaches the commit yet.
void commit_attempt(const History& history, const Problem& problem, std::string_view candidate_file,
                    std::int64_t sequence, Attempt& attempt, MemoryChange& learned);

/// Gives a commit that stands for an attempt's lost one. The attempt keeps its name.
std::string commit_again(const History& history, const Problem& problem, std::string_view candidate_file,
                         std::int64_t sequence, const Attempt& attempt);

/// Stores the files of a commit once more, which mends it if those are all that it lacks.
void store_files(const History& history, const Problem& problem, Attempt attempt);

/// The kernel among a commit's files.
Source source_in(const History::Files& files);

/// The start of the names of a problem's branches, to which an attempt's number or "best" is added.
std::string branches_of(const Problem& problem);

/// With an attempt's name, a ref that keeps its commit whatever people do to the branches.
inline const std::string kKeptAttempts = "refs/evokernel/attempts/";

/// The commit that holds an attempt now; empty if the history lacks it.
std::string commit_holding(const History& history, const std::string& attempt);

}  // namespace evokernel
