#pragma once

#include <functional>

#include "core/compiler/ir/numbers.h"
#include "core/compiler/ir/size.h"

namespace evokernel::compiler {

using BufferId = std::size_t;

/// A buffer that takes no memory, and whose element i is i. It gives `arange`, positions and sizes as
/// numbers.
constexpr BufferId kCounting = 0;

struct Lookup;
struct Bound;

/// The element `offset + sum(strides[axis] * index[axis])` of a buffer, over the axes of a stage. Each lookup
/// moves it further, by an amount that is known only from the data.
struct Access {
    BufferId buffer = kCounting;
    Size offset;
    Extents strides;
    std::vector<Lookup> lookups;
    DType type = DType::Float32;  ///< of the value, which is cast to or from the buffer's own

    /// A load that breaks any of these touches no memory, and gives `fill`.
    std::vector<Bound> bounds;
    Number fill = 0;

    bool counts() const { return buffer == kCounting; }
    bool looks_up_along(std::size_t axis) const;
    bool is_bounded_along(std::size_t axis) const;
    bool varies_along(std::size_t axis) const {
        return strides[axis] != 0 || looks_up_along(axis) || is_bounded_along(axis);
    }

    /// Whether it reaches memory by its strides alone.
    bool is_plain() const;

    /// Applies `change` to this, to the index of each lookup and to the position of each bound, which are
    /// over the same axes.
    void change_all(const std::function<void(Access&)>& change);

    bool operator==(const Access& other) const;
};

/// What is known of an index that is looked up.
enum class Index {
    Inside,         ///< the compiler made it, and it lies in [0, extent)
    Given,          ///< it is the task's, and may lie anywhere
    FromEitherEnd,  ///< the same, and a negative one counts from the end
};

/// Adds `pitch` times the whole number that `index` loads. One outside `extent` counts as one inside.
struct Lookup {
    Access index;
    Size pitch;
    Size extent;
    Index kind = Index::Inside;

    bool operator==(const Lookup&) const = default;
};

/// Holds where `position`, which counts, lies in [0, extent).
struct Bound {
    Access position;
    Size extent;

    bool operator==(const Bound&) const = default;
};

}  // namespace evokernel::compiler
