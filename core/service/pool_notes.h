#pragma once

#include "core/generate/generator.h"
#include "core/memory/retrieval.h"

// What is written beside a pool's entries, so that they can be explained later.
namespace evokernel {

/// Notes which of the query's words each item has too.
void note_matches(std::vector<PoolEntry>& pool, const Memory& memory, const Query& query,
                  const Context& context);

/// Says of each chosen item what became of it. API templates are not chosen by value, so they earn no credit.
void note_use(std::vector<PoolEntry>& pool, const Proposal& proposal);

}  // namespace evokernel
