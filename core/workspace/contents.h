#pragma once

#include <map>

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

// What goes into a workspace, and what comes out.
namespace evokernel {

/// An item that was folded into an older one.
struct Merge {
    std::string into;
    MemoryItem item;
};

/// A line of the log of values.
struct LoggedUpdate {
    std::string commit;  ///< of the attempt that earned it, in this workspace or another
    ValueUpdate update;
};

/// A change of memory, which is stored whole or not at all.
struct MemoryChange {
    std::vector<MemoryItem> added;
    std::vector<Merge> merged;
    std::vector<std::string> removed;
    std::vector<LoggedUpdate> updates;
};

/// What was learned or added here, oldest first. The seed memory is read from its files.
struct StoredMemory {
    std::vector<MemoryItem> items;  ///< without their code
    std::vector<Merge> merges;
    std::vector<LoggedUpdate> updates;
    std::vector<ItemSteering> steering;
};

/// Whether later rewards on its target are normalised by this attempt's.
inline bool sets_reward_scale(const Attempt& attempt) {
    return attempt.stage == Stage::Refining && attempt.reward && !attempt.reward->is_by_change &&
           !attempt.by_hand();
}

/// What opening a workspace reads, oldest first. Attempts are read when they are asked for.
struct Contents {
    std::vector<Problem> problems;
    std::vector<Baseline> baselines;
    StoredMemory memory;
    std::map<std::string, std::vector<double>> refining_rewards;  ///< raw, by target
    std::int64_t attempts = 0;
};

/// That an attempt's pass was false.
struct Revocation {
    std::string commit;
    std::string reason;
    int last_misled = 0;  ///< the number of its problem's last attempt at the time
};

}  // namespace evokernel
