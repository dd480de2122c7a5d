#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/domain/candidate.h"
#include "core/domain/memory_item.h"
#include "core/domain/usage.h"
#include "core/domain/verdict.h"

namespace evokernel {

/// How an item or a start point got in, or why it stayed out.
enum class Admission {
    Chosen,
    Explored,
    Pinned,
    LookedUp,
    PassedOver,
    NotSimilarEnough,
    Banned,
    Refused,
    PinnedButRefused,
    LeftOut,
    CarriedOver
};
constexpr auto enum_names(Admission) {
    return std::array{"chosen",    "explored",    "pinned",
                      "looked up", "passed over", "not similar enough",
                      "banned",    "refused",     "pinned but refused",
                      "left out",  "carried over"};
}

/// What a greedy choice goes by.
enum class Merit { Value, Similarity, Latency, Hand, Promise };
constexpr auto enum_names(Merit) { return std::array{"value", "similarity", "latency", "hand", "promise"}; }

/// What the generator did with an item.
enum class Use { NotOffered, Applied, Shown, Unused, CutForLength, CutByHand, Ignored };
constexpr auto enum_names(Use) {
    return std::array{"not offered",    "applied",     "shown",  "unused",
                      "cut for length", "cut by hand", "ignored"};
}

/// A memory item or start point as retrieval saw it.
struct PoolEntry {
    std::string item;
    std::optional<ItemKind> kind;  ///< none for a start point
    std::string title;
    std::optional<double> similarity;
    double q_before = 0;
    double q_after = 0;
    int visits = 0;
    bool chosen = false;
    bool credited = false;
    Admission admission = Admission::PassedOver;
    Merit merit = Merit::Value;
    std::string
        detail;  ///< only to be shown: what a look-up found, the generator's objection, or the pool's size
    Use use = Use::NotOffered;
    std::string effect;  ///< likewise: what its recipe did, how a model used it, or why it went unused
    std::vector<std::string> matched;  ///< the query's words that it has too

    // The rest is for a value in context.
    std::optional<double> uncertainty;
    std::optional<double> promise;  ///< the share of the kernel's time that it is expected to save
    std::string context;            ///< in words
    std::string steps;              ///< that it was to add, where those are not just its recipe's
    std::vector<Change> changes;    ///< that its recipe made

    bool is_start_point() const { return !kind; }
    bool is_api() const { return kind == ItemKind::Api; }

    /// Whether it reached the kernel or the prompt.
    bool was_used() const {
        return chosen &&
               (is_start_point() || use == Use::Applied || use == Use::Shown || use == Use::Ignored);
    }
};

/// Enough of a retrieval to explain it later.
struct Retrieval {
    std::string query;
    double epsilon = 0;
    int lambda = 0;
    std::vector<PoolEntry> pool;  ///< the chosen first, in the order of their choice
    std::vector<PoolEntry> start_points;
    std::uint64_t seed = 0;  ///< the generator's, so that the attempt can be made again

    /// What the items were applied to, if that is not the start point: it with the best known form of each
    /// part, and less what is banned.
    std::optional<Schedule> base;
    std::vector<std::string> borrowed;  ///< "`softmax` from #3", for each part that is not the start point's

    // These are 0 where they were not recorded.
    std::size_t in_memory = 0;
    std::size_t searched = 0;  ///< the items that suited its target and its generator
    int usual_lambda = 0;      ///< the setting, which `lambda` exceeds while a task stalls
};

/// Something that a person did to the run, and that this attempt was the first of its problem to feel.
struct Intervention {
    enum class Kind {
        Pinned,
        Banned,
        Retired,
        Freed,
        Added,
        Edited,
        Setting,
        Generator,
        Refiner,
        StartPoint,
        Note,
        Prompt,
        Without,
        Frozen,
        Aimed
    };
    Kind kind = Kind::Note;
    std::string detail;
};
constexpr auto enum_names(Intervention::Kind) {
    return std::array{"pinned", "banned",  "retired",   "freed",   "added",
                      "edited", "setting", "generator", "refiner", "start point",
                      "note",   "prompt",  "without",   "frozen",  "aimed at"};
}

struct Reward {
    double raw = 0;
    double normalised = 0;
    double mean = 0;  ///< the running figures that it was normalised by
    double deviation = 1;
    bool is_by_change = false;  ///< it only sums up: `raw` is the log speed-up, and each change has its own

    /// The least by which the value of an item rose, of those that made a part faster.
    std::optional<double> least_rise;
};

/// What one change of an attempt earned.
struct ChangeReward {
    std::vector<std::string> parts;  ///< none if it stands for the whole kernel
    std::vector<std::string> items;
    double start_us = 0;
    double known_us = 0;    ///< the least that the same work had taken before
    double reached_us = 0;  ///< 0 if the kernel failed
    double reward = 0;
};

/// What a language model was asked for a candidate, and what it said.
struct Dialogue {
    std::string label;  ///< names the call, so that a replay can find its reply
    std::string prompt;
    std::string reply;  ///< the last

    /// A reply that called tools, in their plain-text form, and what they gave.
    struct Round {
        std::string reply;
        std::string results;
    };
    std::vector<Round> rounds;
    std::string part;    ///< that it was asked about, if any
    std::string lesson;  ///< in the model's words

    /// The label of the call that follows so many rounds.
    std::string label_after(std::size_t count) const {
        return count == 0 ? label : fmt::format("{}-round{}", label, count + 1);
    }

    /// All that follows the prompt, as one text.
    std::string transcript() const {
        std::string text;
        for (const auto& round : rounds) text += round.reply + "\n\n" + round.results + "\n\n";
        return text + reply;
    }
};

struct Author {
    enum class Kind { Generator, Person, Nobody };
    std::string name;
    Kind kind = Kind::Generator;
};
inline const Author kHandEdit{"hand edit", Author::Kind::Person};

/// Of what stands in the place of an attempt that is lost, so that later ones keep their numbers.
inline const Author kLostAttempt{"lost", Author::Kind::Nobody};

struct Attempt {
    std::string commit;
    std::string parent;  ///< the start point's commit
    std::string problem;
    std::string task;
    std::string target;
    int number = 0;  ///< within the problem, from 1
    Stage stage = Stage::Drafting;
    Author author;
    Candidate candidate;
    Verdict verdict;
    Retrieval retrieval;
    std::optional<Reward> reward;
    std::vector<ChangeReward> changes;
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

    bool by_hand() const { return author.kind == Author::Kind::Person; }
    std::string short_commit() const { return commit.substr(0, 8); }

    const Intervention* intervention(Intervention::Kind kind) const {
        const auto found = std::ranges::find(interventions, kind, &Intervention::kind);
        return found == interventions.end() ? nullptr : &*found;
    }

    /// The name under which this attempt's value as a start point is kept.
    std::string start_point_id() const { return fmt::format("start/{}/{}", problem.substr(0, 12), number); }
};

/// The user's own kernel among a problem's `attempts`: the one that was imported last, or null.
inline const Attempt* latest_import(const std::vector<const Attempt*>& attempts) {
    const Attempt* latest = nullptr;
    for (const auto* attempt : attempts) latest = attempt->imported_from.empty() ? latest : attempt;
    return latest;
}

}  // namespace evokernel
