#pragma once

#include "core/domain/attempt.h"

namespace evokernel {

/// What lists, curves and budgets need of an attempt: its place, its gates' statuses, its latency, its reward
/// and its cost. It has no source, schedule, messages, retrieval, updates or dialogue.
Attempt outline_of(const Attempt& attempt);

}  // namespace evokernel
