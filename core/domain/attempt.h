#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/domain/candidate.h"
#include "core/domain/memory_item.h"
#include "core/domain/usage.h"
#include "core/domain/verdict.h"

namespace evokernel {

/// A memory item or start point as retrieval saw it.
struct PoolEntry {
    std::string item;
    std::string kind;
    std::string title;
    std::optional<double> similarity;
    double q_before = 0;
    double q_after = 0;
    int visits = 0;
    bool chosen = false;
    bool credited = false;
    std::string reason;                ///< how it got in, or why it stayed out
    std::vector<std::string> matched;  ///< the query's words that it has too
};

/// Enough of a retrieval to explain it later.
struct Retrieval {
    std::string query;
    double epsilon = 0;
    int lambda = 0;
    std::vector<PoolEntry> pool;  ///< the chosen first, in the order of their choice
    std::vector<PoolEntry> start_points;
    std::uint64_t seed = 0;  ///< the generator's, so that the attempt can be made again
};

/// Something that a person did to the run, and that this attempt was the first of its problem to feel.
struct Intervention {
    std::string kind;  ///< "pinned", "banned", "start point", "note", "prompt", "setting", "without", ...
    std::string detail;
};

struct Reward {
    double raw = 0;
    double normalised = 0;
    double mean = 0;  ///< the running figures that it was normalised by
    double deviation = 1;
};

/// What a language model was asked for a candidate, and what it said.
struct Dialogue {
    std::string label;  ///< names the call, so that a replay can find its reply
    std::string prompt;
    std::string reply;
};

constexpr std::string_view kHandEdit = "hand edit";

struct Attempt {
    std::string commit;
    std::string parent;  ///< the start point's commit
    std::string problem;
    std::string task;
    std::string target;
    int number = 0;  ///< within the problem, from 1
    Stage stage = Stage::Drafting;
    std::string author;  ///< a generator's name, or kHandEdit
    Candidate candidate;
    Verdict verdict;
    Retrieval retrieval;
    std::optional<Reward> reward;
    std::vector<ValueUpdate> updates;
    std::optional<Dialogue> dialogue;
    Usage usage;      ///< of all its calls: the candidate, the audit and the summary
    int repeats = 0;  ///< the number of an earlier attempt with the same source, whose verdict it shares
    std::vector<Intervention> interventions;
    int redoes = 0;             ///< the number of the attempt that this makes again, without one of its items
    bool revoked = false;       ///< its pass was found to be false, and its verdict now says so
    bool is_outline = false;    ///< its bulk was left in the workspace; see `outline_of`
    std::string imported_from;  ///< the file or folder of the user's own kernel, if this attempt is that
    int retimes = 0;  ///< the number of the attempt whose kernel this times again, at no cost to the budget

    bool by_hand() const { return author == kHandEdit; }
    std::string short_commit() const { return commit.substr(0, 8); }

    /// The name under which this attempt's value as a start point is kept.
    std::string start_point_id() const { return fmt::format("start/{}/{}", problem.substr(0, 12), number); }
};

}  // namespace evokernel
