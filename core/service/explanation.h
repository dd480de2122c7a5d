#pragma once

#include <optional>
#include <string>

#include "core/domain/attempt.h"
#include "core/domain/verdict_text.h"

// An attempt in words, the same in the terminal and the window.
namespace evokernel {

/// Which start point and items an attempt used, and how they got in.
std::string describe_retrieval(const Attempt& attempt);

/// "trace", "start point".
std::string_view describe_kind(const PoolEntry& entry);

/// What became of an item that was chosen.
std::string describe_use(const PoolEntry& entry);

/// How an item got in, or why it stayed out, and what became of it.
std::string reason_of(const PoolEntry& entry);

/// The same, with how far it missed the cut.
std::string describe_reason(const Attempt& attempt, const PoolEntry& entry);

/// All that is known of one item's part in an attempt, in plain sentences.
std::string describe_entry(const Attempt& attempt, const PoolEntry& entry);

/// The line of the prompt, from 1, at which an item stands.
std::optional<int> line_in_prompt(const Attempt& attempt, const PoolEntry& entry);

/// Why `generator` cannot make `attempt` again without this item, if it cannot.
std::optional<std::string> obstacle_to_redo(const Attempt& attempt, const PoolEntry& entry,
                                            std::string_view generator);

/// What leaving an item out did to the result.
std::string describe_redo(const Attempt& redo, const Attempt& original);

/// What a person did to the run before this attempt; empty if nothing.
std::string describe_interventions(const Attempt& attempt);

/// How to read Mismatch::map.
std::string describe_map(const Mismatch& mismatch);

/// The lambda and the epsilon that an attempt had, in plain words.
std::string describe_pool(const Attempt& attempt);

/// The reward's arithmetic.
std::string describe_reward(const Attempt& attempt);

/// "3120 tokens in, 840 out, cost 0.0123"; empty if nothing is known.
std::string describe_usage(const Usage& usage);

}  // namespace evokernel
