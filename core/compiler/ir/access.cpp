#include "core/compiler/ir/access.h"

#include <algorithm>

namespace evokernel::compiler {

bool Access::looks_up_along(std::size_t axis) const {
    return std::ranges::any_of(lookups,
                               [&](const Lookup& lookup) { return lookup.index.strides[axis] != 0; });
}

bool Access::is_bounded_along(std::size_t axis) const {
    return std::ranges::any_of(bounds, [&](const Bound& bound) { return bound.position.strides[axis] != 0; });
}

bool Access::is_plain() const { return !counts() && lookups.empty() && bounds.empty(); }

void Access::change_all(const std::function<void(Access&)>& change) {
    change(*this);
    for (auto& lookup : lookups) change(lookup.index);
    for (auto& bound : bounds) change(bound.position);
}

bool Access::operator==(const Access& other) const = default;

}  // namespace evokernel::compiler
