#include "core/compiler/lower/view.h"

#include "core/compiler/ir/axes.h"

namespace evokernel::compiler {
namespace {

/// A stage that stores at each element of `view`, in memory order and on as few axes as can be.
Stage walk_of(const View& view) {
    Stage walk{view.shape, view.rank(), {}, 0.0, view.access(view.shape)};
    simplify_axes(walk);
    return walk;
}

}  // namespace

View View::dense(BufferId buffer, DType type, const Extents& shape, const Axes& order) {
    View view{buffer, 0, shape, dense_strides(order.empty() ? shape : pick(shape, order)), type};
    const auto in_order = view.strides;
    for (std::size_t place = 0; place < order.size(); ++place) view.strides[order[place]] = in_order[place];
    return view;
}

bool View::is_distinct() const {
    const auto walk = walk_of(*this);
    Size reach = 0;
    for (auto axis = walk.extents.size(); axis-- > 0;) {
        const auto stride = walk.store.strides[axis].magnitude();
        if ((stride - reach).lower_bound() < 1) return false;
        reach += stride * (walk.extents[axis] - 1);
    }
    return true;
}

bool View::covers_same_places(const View& other) const {
    const auto ours = walk_of(*this);
    const auto theirs = walk_of(other);
    return offset == other.offset && ours.extents == theirs.extents &&
           ours.store.strides == theirs.store.strides;
}

View View::expanded(const Extents& wider) const {
    View result{buffer, offset, wider, Extents(wider.size()), type};
    for (std::size_t axis = 0; axis < rank(); ++axis) {
        if (shape[axis] != 1) result.strides[wider.size() - rank() + axis] = strides[axis];
    }
    return result;
}

View View::narrowed(std::size_t axis, const Size& start, const Size& length, const Size& step) const {
    auto result = *this;
    result.offset += start * strides[axis];
    result.shape[axis] = length;
    result.strides[axis] *= step;
    return result;
}

View View::permuted(const Axes& order) const {
    return {buffer, offset, pick(shape, order), pick(strides, order), type};
}

View View::moved(std::size_t axis, std::size_t place) const {
    auto order = axis_range(0, rank());
    std::erase(order, axis);
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(place), axis);
    return permuted(order);
}

View View::with_axis(std::size_t place) const {
    auto result = *this;
    result.shape.emplace_back(1);
    result.strides.emplace_back(0);
    return result.moved(rank(), place);
}

View View::windows(std::size_t axis, const Size& count, const Size& step, const Size& taps,
                   const Size& dilation) const {
    auto result = narrowed(axis, 0, count, step).with_axis(axis + 1);
    result.shape[axis + 1] = taps;
    result.strides[axis + 1] = strides[axis] * dilation;
    return result;
}

std::optional<View> View::reshaped(const Extents& new_shape) const {
    if (element_count(new_shape) == 0) return dense(buffer, type, new_shape);
    // With axes merged wherever they can be, each new axis has to fall inside one old one.
    Stage runs{shape, rank(), {}, each(), dense(buffer, type, shape).access(shape)};
    simplify_axes(runs);
    auto run_strides = runs.value.access().strides;
    View result{buffer, offset, new_shape, Extents(new_shape.size()), type};
    for (auto axis = new_shape.size(); axis-- > 0;) {
        if (new_shape[axis] == 1) continue;
        if (runs.extents.back() % new_shape[axis] != 0) return std::nullopt;
        result.strides[axis] = run_strides.back();
        run_strides.back() *= new_shape[axis];
        runs.extents.back() = runs.extents.back() / new_shape[axis];
        if (runs.extents.back() == 1) {
            runs.extents.pop_back();
            run_strides.pop_back();
        }
    }
    return result;
}

Expr position_along(std::size_t axis, const Extents& over) {
    Extents shape(over.size(), 1);
    shape[axis] = over[axis];
    return View::counting(shape).at(over);
}

Expr number_of(const Size& size, const Extents& over, DType type) {
    return size.is_fixed() ? Expr(size.fixed(), type) : View{kCounting, size}.at(over).as(type);
}

}  // namespace evokernel::compiler
