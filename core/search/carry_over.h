#pragma once

#include "core/search/batch.h"
#include "core/search/plan.h"

namespace evokernel {

/// A plan to verify the best kernel that memory has for the same work, from other sizes, other hardware,
/// another wording of the task or another workspace. Nothing if there is none that could still win here.
std::optional<Plan> carried_over(const Records& records, const SearchOptions& options, const Place& place);

}  // namespace evokernel
