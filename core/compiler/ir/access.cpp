#include "core/compiler/ir/access.h"

#include <algorithm>

namespace evokernel::compiler {

bool Access::looks_up_along(std::size_t axis) const {
    return std::ranges::any_of(lookups,
                               [&](const Lookup& lookup) { return lookup.index.strides[axis] != 0; });
}

void Access::change_all(const std::function<void(Access&)>& change) {
    change(*this);
    for (auto& lookup : lookups) change(lookup.index);
}

bool Access::operator==(const Access& other) const = default;

}  // namespace evokernel::compiler
