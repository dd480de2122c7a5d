#pragma once

#include <functional>
#include <optional>

#include "core/base/random.h"
#include "core/memory/memory.h"

namespace evokernel {

struct Query {
    std::vector<std::string> tags;
    Stage stage = Stage::Drafting;
    std::string target;
    std::vector<Quota> quotas;

    /// Optional. Why the generator could not use an item. Such items leave the pool before it is cut.
    std::function<std::optional<std::string>(const MemoryItem&)> objection;

    /// Prose to match by meaning: the task, the last failure, the profile's diagnosis, with a blank line
    /// between them. While it is empty, only the tags count and no model is started.
    std::string text;

    /// Optional. An item that it refuses is invisible, not even listed.
    std::function<bool(const MemoryItem&)> admits;

    std::string task;  ///< its name, for the pins and bans that are for it alone

    /// Values are read in this context, unless the strategy is the paper's.
    Situation situation;

    /// Optional. Such an item is in the pool however dissimilar it is.
    std::function<bool(const MemoryItem&)> is_always_pooled;

    /// Optional. Going by similarity, such an item comes after all others.
    std::function<bool(const MemoryItem&)> was_tried;
};

struct Policy {
    int lambda = 3;
    double epsilon = 0;
    Strategy strategy = Strategy::EvoKernel;
    bool fills_slots = true;  ///< otherwise only pins are chosen, and the caller chooses from the pool
};

/// For each quota, similarity picks a pool of lambda times as many items, and a choice over their
/// values fills the slots. Pins and bans are read as they stand now; all else as it stood
/// at `moment`.
Retrieval retrieve(const Memory& memory, const Memory::Moment& moment, const Query& query,
                   const Policy& policy, Random& random);

/// Fills `count` slots from `pool`, which is in order of preference, exploring with chance `epsilon` in each.
/// Every entry gets its admission, and the chosen come first.
void choose_epsilon_greedily(std::vector<PoolEntry>& pool, std::size_t count, double epsilon, Merit merit,
                             Random& random);

}  // namespace evokernel
