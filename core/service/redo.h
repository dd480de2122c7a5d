#pragma once

#include "core/search/search.h"

namespace evokernel {

/// `original` again, from the same start point, history, items and seed, but without `item`. It is an
/// experiment, so nothing in it earns credit. Throws InputError if it cannot be made.
Plan plan_without(const Records& records, const Search& search, Place place, const Attempt& original,
                  const std::string& item);

}  // namespace evokernel
