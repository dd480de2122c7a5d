#pragma once

#include "core/service/engine.h"

// The requests that need the engine's memory. They change nothing.
namespace evokernel {

void fill_in(requests::NextAttempt& request, Engine& engine);
void fill_in(requests::MemorySearch& request, const Records& records);

/// Without an engine, it gets no rank.
void fill_in(requests::ItemStanding& request, const Records& records, Engine* engine);

}  // namespace evokernel
