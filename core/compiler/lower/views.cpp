#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

/// An index as Python counts it, held within the axis.
Size position(const Size& index, const Size& extent) {
    auto place = index < 0 ? index + extent : index;
    return place.is_fixed() && extent.is_fixed() ? std::clamp<Size>(place, 0, extent) : place;
}

Views reshape(Call& call) { return {call.reshape(call.tensor("self"), call.shape())}; }

/// The part of `whole` that a slice or a select names, which is `length` long.
View part_of(const Call& call, const View& whole, const Size& length) {
    const auto axis = call.axis("dim", whole.rank());
    const auto* first = call.has("index") ? "index" : "start";
    const auto start = call.has(first) ? position(call.sizes(first).front(), whole.shape[axis]) : 0;
    return whole.narrowed(axis, start, length, call.for_each_axis("step", 1, {1}).front());
}

Views slice(Call& call) {
    const auto source = call.tensor("self");
    return {part_of(call, source, call.shape()[call.axis("dim", source.rank())])};
}

Views select(Call& call) { return {call.reshape(part_of(call, call.tensor("self"), 1), call.shape())}; }

Views with_part_replaced(Call& call) {
    const auto axis = call.axis("dim", call.shape().size());
    const auto source = [&] {
        return call.has("index") ? call.tensor("src").with_axis(axis) : call.tensor("src");
    };
    const auto length = source().shape[axis];
    if (auto whole = call.self_as_updated(part_of(call, call.place_of_self(), length), source()))
        return {*whole};
    const auto result = call.self_to_update();
    call.store(part_of(call, result, length), source().each());
    return {result};
}

Views split_up(Call& call) {
    const auto source = call.tensor("self");
    Views parts;
    Size start = 0;
    for (const auto& length : call.sizes("split_sizes")) {
        parts.push_back(source.narrowed(call.axis("dim", source.rank()), start, length));
        start += length;
    }
    return parts;
}

Views flip(Call& call) {
    auto view = call.tensor("self");
    if (!call.has("dims")) return {view};
    for (const auto axis : call.axes("dims", view.rank())) view = view.flipped(axis);
    return {view};
}

Views diagonal(Call& call) {
    const auto source = call.tensor("self");
    const auto down = call.axis("dim1", source.rank());
    const auto across = call.axis("dim2", source.rank());
    const auto shift = call.integers("offset").front();
    auto others = axis_range(0, source.rank());
    std::erase_if(others, [&](std::size_t axis) { return axis == down || axis == across; });
    auto result = source.permuted(others);
    result.offset += source.strides[shift < 0 ? down : across] * std::abs(shift);
    result.shape.push_back(call.shape().back());
    result.strides.push_back(source.strides[down] + source.strides[across]);
    return {result};
}

Views unfold(Call& call) {
    const auto source = call.tensor("self");
    const auto axis = call.axis("dimension", source.rank());
    const auto windows =
        source.windows(axis, call.shape()[axis], call.sizes("step").front(), call.shape().back());
    return {windows.moved(axis + 1, source.rank())};
}

Views repeat(Call& call) {
    const auto counts = call.sizes("repeats");
    auto source = call.tensor("self");
    while (source.rank() < counts.size()) source = source.with_axis(0);
    for (auto axis = counts.size(); axis-- > 0;)
        source = source.windows(axis, counts[axis], 0, source.shape[axis]);
    return {call.reshape(source, call.shape())};
}

Views concatenate(Call& call) {
    const auto result = call.allocate(call.op(), call.shape());
    const auto axis = call.axis("dim", result.rank());
    Size start = 0;
    for (const auto& part : call.tensors("tensors")) {
        if (element_count(part.shape) == 0) continue;
        call.store(result.narrowed(axis, start, part.shape[axis]), part.each());
        start += part.shape[axis];
    }
    return {result};
}

Views pad(Call& call) {
    const auto amounts = call.sizes("pad");  // before and after, from the last axis back
    Extents before(call.shape().size());
    for (std::size_t i = 0; i < amounts.size(); i += 2) before[before.size() - 1 - i / 2] = amounts[i];
    return {call.padded(call.tensor("self"), before, call.shape(), call.element("value"))};
}

}  // namespace

Rules view_rules() {
    return {
        {"view", reshape},
        {"_unsafe_view", reshape},
        {"squeeze", reshape},
        {"unsqueeze", reshape},
        {"expand", [](Call& call) { return Views{call.tensor("self").expanded(call.shape())}; }},
        {"permute",
         [](Call& call) {
             return Views{call.tensor("self").permuted(call.axes("dims", call.shape().size()))};
         }},
        {"slice", slice},
        {"select", select},
        {"slice_scatter", with_part_replaced},
        {"select_scatter", with_part_replaced},
        {"split_with_sizes", split_up},
        {"flip", flip},
        {"diagonal", diagonal},
        {"unfold", unfold},
        {"repeat", repeat},
        {"cat", concatenate},
        {"constant_pad_nd", pad},
    };
}

}  // namespace evokernel::compiler
