#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace evokernel {

/// What `function` gives for each of `items`, in order.
template <std::ranges::sized_range Items, class Function>
auto mapped(Items&& items, Function function) {
    std::vector<std::decay_t<std::invoke_result_t<Function&, std::ranges::range_reference_t<Items>>>> results;
    results.reserve(std::ranges::size(items));
    std::ranges::transform(items, std::back_inserter(results), function);
    return results;
}

}  // namespace evokernel
