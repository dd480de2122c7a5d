#include <cmath>

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

/// For each result along an axis and each of its taps: which source element it takes, and with what weight.
struct Filter {
    Extents shape;  ///< results, taps
    DType type;     ///< that places are worked out in
    Expr result = position_along(0, shape).as(type);
    Expr tap = position_along(1, shape).as(type);
    Expr place = 0.0;
    Expr weight = 1.0;
    bool is_normalised = true;    ///< each result's weights add up to one already
    bool has_spare_taps = false;  ///< they weigh nothing, and must not pass on a NaN or an infinity
};

Expr weighed(const Expr& element, const Expr& weight) { return where(weight, element * weight, 0.0); }

/// The type of the weights.
DType real_type(const Call& call) {
    if (!is_floating(call.dtype()))
        throw Unsupported("the built-in generator cannot lower aten.{} on {}", call.op(),
                          name_of(call.dtype()));
    return call.type();
}

using FilterMaker =
    std::function<Filter(const Call&, std::size_t axis, double source_length, std::int64_t length)>;

View filtered(Call& call, const View& source, std::size_t axis, const Filter& filter, Reduction reduction) {
    auto space = source.with_axis(axis + 1).shape;
    std::ranges::copy(filter.shape, space.begin() + static_cast<std::ptrdiff_t>(axis));
    const auto table = [&](std::string_view purpose, const Expr& value) {
        auto view = call.map(purpose, filter.shape, value);
        for (auto trailing = axis + 1; trailing < source.rank(); ++trailing)
            view = view.with_axis(view.rank());
        return view.access(space);
    };
    auto element = source.narrowed(axis, 0, 1).with_axis(axis).access(space);
    const auto last = number_of(source.shape[axis] - 1, filter.shape, filter.place.type());
    element.lookups = {
        {table("places", clamped(filter.place, 0.0, last)), source.strides[axis], source.shape[axis]}};

    auto weight = filter.weight;
    if (!filter.is_normalised)
        weight = weight / call.reduce("total", filter.shape, {1}, Reduction::Sum, weight).at(filter.shape);
    if (weight.op() != Op::Constant) weight = Expr(table("weights", weight));
    const auto value = filter.has_spare_taps ? weighed(Expr(element), weight) : Expr(element) * weight;
    auto shape = source.shape;
    shape[axis] = filter.shape[0];
    return call.reshape(call.reduce("resampled", space, {axis + 1}, reduction, value), shape);
}

/// Resamples the last `axes` axes one at a time. The innermost needs a load for each lane, so it is done on
/// whichever of the source and the result is smaller.
Rule separable(std::size_t axes, const FilterMaker& make_filter, Reduction reduction = Reduction::Sum) {
    return [=](Call& call) {
        auto view = call.tensor(call.has("input") ? "input" : "self");
        auto order = axis_range(0, axes);
        if (element_count(call.shape()) > element_count(view.shape)) std::ranges::reverse(order);
        for (const auto spatial : order) {
            const auto axis = view.rank() - axes + spatial;
            const auto source_length = static_cast<double>(view.shape[axis].fixed());
            view = filtered(call, view, axis,
                            make_filter(call, spatial, source_length, call.shape()[axis].fixed()), reduction);
        }
        return Views{view};
    };
}

/// How far apart neighbouring results lie in the source.
double spacing(const Call& call, std::size_t axis, double source_length, std::int64_t length) {
    const auto results = static_cast<double>(length);
    if (call.flag("align_corners")) return length > 1 ? (source_length - 1) / (results - 1) : 0;
    if (call.has("scale_factors")) return 1 / call.numbers("scale_factors").at(axis);
    const auto* scale = axis == 0 ? "scales_h" : "scales_w";
    return call.has(scale) ? 1 / call.number(scale) : source_length / results;
}

/// A filter that leaves an axis as it is, as PyTorch does one that keeps its length, whatever the scale.
Filter unchanged(std::int64_t length) {
    Filter filter{{length, 1}, DType::Int64};
    filter.place = filter.result;
    return filter;
}

/// PyTorch has a kernel of its own for small images, which alone ignores the scale where it keeps or doubles
/// a length.
Filter nearest(const Call& call, std::size_t axis, double source_length, std::int64_t length) {
    constexpr std::int64_t kLargestSmallImage = 128;  // its height and width together
    const auto& shape = call.shape();
    const bool is_small = shape.size() == 4 && shape[2] + shape[3] <= kLargestSmallImage;
    const auto growth = static_cast<double>(length) / source_length;
    const bool ignores_scale = is_small && (growth == 1 || growth == 2);
    Filter filter{{length, 1}, call.type() == DType::Float64 && !is_small ? DType::Float64 : DType::Float32};
    const auto step = ignores_scale ? 1 / growth : spacing(call, axis, source_length, length);
    filter.place = round_down((filter.result * step).as(DType::Float32));
    return filter;
}

Filter linear(const Call& call, std::size_t axis, double source_length, std::int64_t length) {
    if (static_cast<double>(length) == source_length) return unchanged(length);
    Filter filter{{length, 2}, real_type(call)};
    const double half = call.flag("align_corners") ? 0 : 0.5;
    const auto centre =
        maximum((filter.result + half) * spacing(call, axis, source_length, length) - half, 0.0);
    filter.place = round_down(centre) + filter.tap;
    filter.weight = 1.0 - absolute(filter.place - centre);
    return filter;
}

/// A triangle that widens as the image shrinks, so that it averages what it skips.
Filter antialiased(const Call& call, std::size_t axis, double source_length, std::int64_t length) {
    if (static_cast<double>(length) == source_length) return unchanged(length);
    const auto step = spacing(call, axis, source_length, length);
    const auto radius = std::max(step, 1.0);
    Filter filter{{length, 2 * std::lround(std::ceil(radius)) + 1}, real_type(call)};
    const auto centre = (filter.result + 0.5) * step;
    filter.place = maximum(round_down(centre - radius + 0.5), 0.0) + filter.tap;
    const auto triangle = maximum(1.0 - absolute(filter.place - centre + 0.5) / radius, 0.0);
    filter.weight = where(less(filter.place, source_length), triangle, 0.0);
    filter.is_normalised = false;
    filter.has_spare_taps = true;
    return filter;
}

/// Windows that share the source out as evenly as whole elements allow. Spare taps repeat the last element.
FilterMaker adaptive(bool averages) {
    return [averages](const Call& call, std::size_t, double source_length, std::int64_t length) {
        const auto whole = std::lround(source_length);
        Filter filter{{length, divide_up(whole, length) + (whole % length != 0 ? 1 : 0)}, DType::Int64};
        const auto parts = static_cast<double>(length);
        const auto start = filter.result * source_length / parts;
        const auto end = ((filter.result + 1.0) * source_length + (parts - 1)) / parts;
        filter.place = minimum(start + filter.tap, end - 1.0);
        if (!averages) return filter;
        filter.weight = where(less(start + filter.tap, end), 1.0 / (end - start).as(real_type(call)), 0.0);
        filter.has_spare_taps = whole % length != 0;
        return filter;
    };
}

FilterMaker edge_padding(bool reflects) {
    return [reflects](const Call& call, std::size_t axis, double source_length, std::int64_t length) {
        const auto& amounts = call.numbers("padding");  // before and after, from the last axis back
        Filter filter{{length, 1}, DType::Int64};
        filter.place = filter.result - amounts[amounts.size() - 2 - 2 * axis];
        if (reflects) filter.place = source_length - 1 - absolute(source_length - 1 - absolute(filter.place));
        return filter;
    };
}

/// Where the grid points along one of the image's axes, in elements.
Expr grid_position(const Call& call, const Expr& coordinate, double length) {
    constexpr int kZeros = 0;
    constexpr int kReflection = 2;
    const double half = call.flag("align_corners") ? 0 : 0.5;
    const double span = length - 1 + 2 * half;
    auto position = (coordinate + 1.0) * (span / 2);
    if (call.number("padding_mode") == kReflection && span > 0)
        position = absolute(position - round_down(position / (2 * span) + 0.5) * (2 * span));
    return call.number("padding_mode") == kZeros ? position - half
                                                 : clamped(position - half, 0.0, length - 1);
}

Views grid_sample(Call& call) {
    const auto mode = call.integers("interpolation_mode").front();
    if (mode > 1) throw Unsupported("the built-in generator cannot lower bicubic grid sampling");
    const std::int64_t taps = mode == 0 ? 2 : 1;
    const auto image = call.tensor("input");
    auto space = call.shape();
    space.insert(space.end(), {taps, taps});
    auto element = image.narrowed(2, 0, 1).narrowed(3, 0, 1).with_axis(4).with_axis(4).access(space);
    Expr weights = 1.0;
    for (const std::size_t axis : {2, 3}) {
        auto shape = space;
        shape[1] = shape[7 - axis] = 1;
        const auto length = static_cast<double>(image.shape[axis].fixed());
        const auto coordinate =
            call.tensor("grid").narrowed(3, 3 - axis, 1).with_axis(3).with_axis(1).at(shape);
        const auto centre = grid_position(call, coordinate, length);
        const auto place =
            mode == 0 ? round_down(centre) + position_along(axis + 2, shape) : round_to_even(centre);
        const auto inside = where(less_equal(0.0, place), minimum(place, length - 1), 0.0);
        const auto weight = equal(place, inside) * (mode == 0 ? 1.0 - absolute(place - centre) : 1.0);
        element.lookups.push_back(
            {call.map("places", shape, inside).access(space), image.strides[axis], image.shape[axis]});
        weights = weights * call.map("weights", shape, weight).at(space);
    }
    return {
        call.reshape(call.reduce("sampled", space, {4, 5}, Reduction::Sum, weighed(Expr(element), weights)),
                     call.shape())};
}

}  // namespace

Rules resampling_rules() {
    Rules rules{
        {"upsample_linear1d", separable(1, linear)},
        {"upsample_bilinear2d", separable(2, linear)},
        {"upsample_trilinear3d", separable(3, linear)},
        {"_upsample_bilinear2d_aa", separable(2, antialiased)},
        {"grid_sampler_2d", grid_sample},
    };
    for (const std::size_t axes : {1, 2, 3}) {
        rules[fmt::format("upsample_nearest{}d", axes)] = separable(axes, nearest);
        rules[fmt::format("_adaptive_avg_pool{}d", axes)] = separable(axes, adaptive(true));
        rules[fmt::format("adaptive_max_pool{}d", axes)] = separable(axes, adaptive(false), Reduction::Max);
        rules[fmt::format("reflection_pad{}d", axes)] = separable(axes, edge_padding(true));
        rules[fmt::format("replication_pad{}d", axes)] = separable(axes, edge_padding(false));
    }
    return rules;
}

}  // namespace evokernel::compiler
