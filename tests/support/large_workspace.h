#pragma once

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/domain/attempt.h"
#include "core/domain/problem.h"

namespace evokernel::testing {

constexpr int kAttemptsPerProblem = 30;

Problem made_up_problem(std::size_t index);

/// A feasible refinement with a 4 KB kernel and three updates, and with `pool` entries in its retrieval.
Attempt made_up_attempt(const Problem& problem, int number, int pool, Random& random);

/// A trace, an experience or a practice of 60 random words, by turns.
MemoryItem made_up_item(std::size_t index, Random& random);

/// Makes a workspace whose database is filled in one transaction. Its attempts are in no history.
void fill_database(const fs::path& folder, std::size_t items, std::size_t attempts);

}  // namespace evokernel::testing
