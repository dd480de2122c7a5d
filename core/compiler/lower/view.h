#pragma once

#include <optional>

#include "core/compiler/ir/expression.h"

namespace evokernel::compiler {

/// A tensor as a strided window on a buffer. Reshaping it in these ways costs nothing.
struct View {
    BufferId buffer = kCounting;
    Size offset;
    Extents shape;
    Extents strides;
    DType type = DType::Int64;  ///< that its elements are computed in

    /// Fills a buffer, with its axes in memory in `order`, outermost first; row-major if that is empty.
    static View dense(BufferId buffer, DType type, const Extents& shape, const Axes& order = {});

    /// Each element is its own row-major position.
    static View counting(const Extents& shape) { return dense(kCounting, DType::Int64, shape); }

    std::size_t rank() const { return shape.size(); }

    /// Whether it is row-major, from the start of its buffer.
    bool is_dense() const { return access(shape) == dense(buffer, type, shape).access(shape); }

    /// Whether no two of its elements are one in memory.
    bool is_distinct() const;

    /// Whether both reach the same places in their buffers, in whatever order.
    bool covers_same_places(const View& other) const;

    /// Broadcast to `wider`.
    View expanded(const Extents& wider) const;
    View narrowed(std::size_t axis, const Size& start, const Size& length, const Size& step = 1) const;
    View permuted(const Axes& order) const;
    View flipped(std::size_t axis) const { return narrowed(axis, shape[axis] - 1, shape[axis], -1); }
    View moved(std::size_t axis, std::size_t place) const;

    /// With a new axis of length one at `place`.
    View with_axis(std::size_t place) const;

    /// Makes two axes of one: `count` windows that start `step` apart, then `taps` elements `dilation` apart.
    View windows(std::size_t axis, const Size& count, const Size& step, const Size& taps,
                 const Size& dilation = 1) const;
    View split(std::size_t axis, const Size& inner) const {
        return windows(axis, shape[axis] / inner, inner, inner);
    }

    /// Nothing if strides cannot express the new shape.
    std::optional<View> reshaped(const Extents& new_shape) const;

    /// The element at each index of `over`, to which this broadcasts.
    Access access(const Extents& over) const { return {buffer, offset, expanded(over).strides, {}, type}; }
    Expr at(const Extents& over) const { return Expr(access(over)); }
    Expr each() const { return at(shape); }
};

/// The index along `axis`, as an int64, at each index of `over`.
Expr position_along(std::size_t axis, const Extents& over);

/// `size` as a number, at each index of `over`.
Expr number_of(const Size& size, const Extents& over, DType type);

}  // namespace evokernel::compiler
