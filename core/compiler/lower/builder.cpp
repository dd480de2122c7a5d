#include "core/compiler/lower/builder.h"

#include <cmath>

#include "core/base/text.h"
#include "core/compiler/ir/unsupported.h"

namespace evokernel::compiler {
namespace {

Axes order_of(const Expr& value, const Extents& shape) {
    auto order = axis_range(0, shape.size());
    if (const auto load = main_load(value, shape))
        std::ranges::stable_sort(order, std::greater{},
                                 [&](std::size_t axis) { return load->strides[axis].magnitude().largest(); });
    return order;
}

/// A load over `shape`, which gives `fill` round `inside`.
Access with_border(const View& inside, const Extents& before, const Extents& shape, Number fill) {
    auto load = inside.access(inside.shape);
    load.fill = fill;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (inside.shape[axis] == shape[axis]) continue;
        const auto lead = std::max<Size>(before[axis], 0);
        load.offset += -lead * load.strides[axis];
        Access position{kCounting, -lead, Extents(shape.size()), {}, DType::Int64};
        position.strides[axis] = 1;
        load.bounds.push_back({position, inside.shape[axis]});
    }
    return load;
}

}  // namespace

View Builder::allocate(std::string_view purpose, DType type, const Extents& shape, const Axes& order) {
    const auto buffer =
        program_.add_temporary(std::string(purpose) + program_.name_ending, element_count(shape), type);
    return View::dense(buffer, type, shape, order);
}

void Builder::append(Stage stage, const Axes& own) {
    if (stage.iterations() == 0) return;
    stage.value = stage.value.as(stage.store.type);
    auto order = axis_range(0, stage.extents.size());
    std::ranges::stable_partition(order,
                                  [&](std::size_t axis) { return std::ranges::count(own, axis) == 0; });
    arrange_axes(stage, order);
    stage.kept = order.size() - own.size();
    simplify_axes(stage);
    stage.name = program_.stage_names.fresh(lower_case(program_.buffers[stage.store.buffer].stem()));
    stage.operators = {program_.current_operator};
    program_.stages.push_back(std::move(stage));
}

void Builder::store(const View& destination, const Expr& value) {
    append({.extents = destination.shape, .value = value, .store = destination.access(destination.shape)},
           {});
}

View Builder::map(std::string_view purpose, const Extents& shape, const Expr& value, const Axes& order) {
    auto result = allocate(purpose, type_of(value), shape, order.empty() ? order_of(value, shape) : order);
    store(result, value);
    return result;
}

View Builder::reduce(std::string_view purpose, const Extents& shape, const Axes& axes, Reduction reduction,
                     const Expr& value) {
    auto result_shape = shape;
    for (const auto axis : axes) result_shape[axis] = 1;
    auto result = allocate(purpose, type_of(value), result_shape, order_of(value, shape));
    reduce_into(result, shape, axes, reduction, value);
    return result;
}

void Builder::reduce_into(const View& destination, const Extents& shape, const Axes& axes,
                          Reduction reduction, const Expr& value) {
    if (element_count(shape) == 0) {
        store(destination, {identity_of(reduction, destination.type), destination.type});
    } else {
        append({shape, 0, reduction, value, destination.access(shape)}, axes);
    }
}

View Builder::scan(std::string_view purpose, const Extents& shape, std::size_t axis, Reduction reduction,
                   const Expr& value) {
    if (shape.empty() || shape[axis] == 1) return map(purpose, shape, value);
    auto result = allocate(purpose, type_of(value), shape, order_of(value, shape));
    append({shape, 0, reduction, value, result.access(shape), StageKind::Scan}, {axis});
    return result;
}

void Builder::scatter(const Access& destination, const Extents& shape, const Expr& value) {
    auto in_order = axis_range(0, shape.size());
    std::erase_if(in_order, [&](std::size_t axis) { return destination.strides[axis] != 0; });
    append({shape, 0, {}, value, destination, StageKind::Scatter}, in_order);
}

View Builder::reshape(const View& view, const Extents& shape) {
    if (auto same_elements = view.reshaped(shape)) return *same_elements;
    return View::dense(map("copy", view.shape, view.each(), axis_range(0, view.rank())).buffer, view.type,
                       shape);
}

View Builder::padded(const View& view, const Extents& before, const Extents& shape, const Expr& fill,
                     const Axes& order) {
    auto inside = view;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto cropped = std::max<std::int64_t>(-before[axis].fixed(), 0);
        const auto overhang = before[axis] + view.shape[axis] - shape[axis];
        if (overhang.lower_bound() < 0 && overhang.upper_bound() > 0)
            throw Unsupported(
                "the built-in generator cannot pad an axis at some sizes and crop it at others");
        const auto length = view.shape[axis] - cropped - (overhang.upper_bound() > 0 ? overhang : 0);
        inside = inside.narrowed(axis, cropped, std::max<Size>(length, 0));
    }
    const bool has_border = inside.shape != shape;
    if (!has_border && order.empty()) return inside;

    auto result =
        allocate("padded", view.type, shape, order.empty() ? order_of(inside.each(), inside.shape) : order);
    const bool is_number = fill.op() == Op::Constant && !std::isnan(fill.constant());
    if (has_border && is_number && view.buffer != kCounting && element_count(inside.shape) != 0) {
        store(result, Expr(with_border(inside, before, shape, fill.as(view.type).constant())));
        return result;
    }
    if (has_border) store(result, fill);
    auto destination = result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        destination = destination.narrowed(axis, std::max<Size>(before[axis], 0), inside.shape[axis]);
    store(destination, inside.each());
    return result;
}

}  // namespace evokernel::compiler
