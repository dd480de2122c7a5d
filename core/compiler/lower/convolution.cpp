#include <numeric>

#include "core/compiler/lower/correlation.h"

namespace evokernel::compiler {
namespace {

// With fewer output channels in a group, a processor's vectors are better spent along the image.
constexpr std::int64_t kFewestChannelLanes = 4;

/// Pads the input that `parts` share as far as any of them reaches, which leaves them with no padding to do.
void pad_input(Call& call, std::vector<Correlation>& parts) {
    const auto input = parts.front().input;
    Extents before(input.rank());
    auto shape = input.shape;
    for (std::size_t axis = 0; axis < parts.front().positions.size(); ++axis) {
        auto& lead = before[kFirstSpatial + axis];
        const auto& length = input.shape[kFirstSpatial + axis];
        std::int64_t trail = 0;
        for (const auto& part : parts) {
            lead = std::max<Size>(lead, part.padding[axis]);
            trail = std::max(trail, (part.reach(axis) - part.padding[axis] - length).upper_bound());
        }
        shape[kFirstSpatial + axis] = lead + length + trail;
    }
    auto padded = call.padded(input, before, shape, 0.0);
    if (call.traits().works_from_cache && has_sixteen_bit_floats(call.dtype_of(padded)))
        padded = call.map("widened", shape, padded.each());
    for (auto& part : parts) {
        part.input = padded;
        for (auto axis = kFirstSpatial; axis < shape.size(); ++axis) {
            auto& padding = part.padding[axis - kFirstSpatial];
            part.input = part.input.narrowed(axis, before[axis] - padding, part.reach(axis - kFirstSpatial));
            padding = 0;
        }
    }
}

/// One sum over [n, g, o, i, p0, k0, p1, k1...], for a correlation that needs no padding.
void correlate_into(Call& call, const Correlation& correlation, View result) {
    auto input = correlation.input.with_axis(2);
    auto weight = correlation.weight.with_axis(0);
    result = result.with_axis(3);
    Axes summed{3};
    for (std::size_t axis = 0; axis < correlation.positions.size(); ++axis) {
        const auto place = 4 + 2 * axis;
        input = input.windows(place, correlation.positions[axis], correlation.stride[axis],
                              correlation.taps(axis), correlation.dilation[axis]);
        weight = weight.with_axis(place);
        result = result.with_axis(place + 1);
        summed.push_back(place + 1);
    }
    auto space = input.shape;
    space[2] = correlation.out_channels();
    call.reduce_into(result, space, summed, Reduction::Sum, input.at(space) * weight.at(space));
}

/// A transposed convolution's results along one axis whose positions leave the same remainder by the stride.
/// Only some of the taps reach them, so they are an ordinary correlation with those taps, reversed.
Correlation phase_of(Correlation part, std::size_t axis, std::int64_t remainder) {
    const auto stride = std::exchange(part.stride[axis], 1);
    const auto dilation = part.dilation[axis];
    const auto shift = remainder + part.padding[axis];
    const auto tap_step = stride / std::gcd(stride, dilation);
    std::int64_t first_tap = 0;
    while (first_tap < part.taps(axis) && (shift - first_tap * dilation) % stride != 0) ++first_tap;
    const auto taps = divide_up(part.taps(axis).fixed() - first_tap, tap_step);
    const auto last_tap = first_tap + (taps - 1) * tap_step;

    part.weight = part.weight.narrowed(kFirstSpatial + axis, last_tap, taps, -tap_step);
    part.dilation[axis] = tap_step * dilation / stride;
    part.padding[axis] = (last_tap * dilation - shift) / stride;
    part.positions[axis] = divide_down(part.positions[axis] - remainder + stride - 1, stride);
    return part;
}

/// Computes a transposed convolution a phase at a time, so that no inserted zero is multiplied.
void correlate_phases(Call& call, const Correlation& whole, const View& result) {
    std::vector parts{whole};
    Views destinations{result};
    bool has_gaps = false;
    for (std::size_t axis = 0; axis < whole.positions.size(); ++axis) {
        const auto coarser = std::exchange(parts, {});
        const auto coarser_destinations = std::exchange(destinations, {});
        for (std::size_t i = 0; i < coarser.size(); ++i) {
            for (std::int64_t remainder = 0; remainder < whole.stride[axis]; ++remainder) {
                auto part = phase_of(coarser[i], axis, remainder);
                has_gaps = has_gaps || part.taps(axis) == 0;
                if (part.taps(axis) == 0 || part.positions[axis] == 0) continue;
                destinations.push_back(coarser_destinations[i].narrowed(
                    kFirstSpatial + axis, remainder, part.positions[axis], whole.stride[axis]));
                parts.push_back(std::move(part));
            }
        }
    }
    if (has_gaps) call.store(result, 0.0);
    if (!parts.empty()) pad_input(call, parts);
    for (std::size_t i = 0; i < parts.size(); ++i) correlate_into(call, parts[i], destinations[i]);
}

/// The call's operands. For a transposed convolution, the stride and the padding are still the result's.
Correlation operands_of(Call& call) {
    const auto groups = call.integers("groups").front();
    const auto by_group = [&](const View& view, std::size_t axis) {
        return view.split(axis, view.shape[axis] / groups);
    };
    const auto weight = by_group(call.tensor("weight"), 0);
    const auto axes = call.shape().size() - 2;
    return {.input = by_group(call.tensor("input"), 1),
            .weight = call.flag("transposed") ? weight.moved(2, 1) : weight,
            .positions = {call.shape().begin() + 2, call.shape().end()},
            .stride = call.for_each_axis("stride", axes),
            .dilation = call.for_each_axis("dilation", axes),
            .padding = call.for_each_axis("padding", axes)};
}

bool wants_channels_last(const Call& call) { return !call.requests().on("layout", call.name()).empty(); }

std::optional<View> by_winograd(Call& call, const Correlation& correlation) {
    constexpr std::int64_t kUsualPoints = 6;
    const auto asked = call.requests().on("winograd", call.name());
    if (asked.empty()) return std::nullopt;
    const auto points = asked.last().number(0).value_or(kUsualPoints);
    const bool has_points = points >= 3 && points <= 8;
    auto result = has_points ? correlate_by_winograd(call, correlation, points) : std::nullopt;
    if (result)
        asked.grant({std::to_string(points)}, {points == kUsualPoints ? "8" : "6"});
    else
        asked.decline(
            has_points
                ? "it needs 8 channels on each side, and an axis of stride 1 with fewer taps than points"
                : "it takes 3 to 8 points");
    return result;
}

/// Whether vectors should span output channels. The input is then read where it lies, whatever the strides.
bool has_channel_lanes(const Call& call, const Correlation& correlation) {
    const auto is_one = [](const auto& size) { return size == 1; };
    const bool is_matmul =
        std::ranges::all_of(std::span(correlation.weight.shape).subspan(kFirstSpatial), is_one) &&
        std::ranges::all_of(correlation.stride, is_one) && correlation.input.strides.back() == 1;
    return call.traits().works_from_cache && call.type() == DType::Float32 &&
           correlation.out_channels() >= kFewestChannelLanes && (!is_matmul || wants_channels_last(call));
}

/// A copy engine is slow for single elements. With the channels last, the phases interleave in whole
/// lines.
bool interleaves_by_copies(const Call& call, const Correlation& correlation) {
    return call.traits().copies_tiles && correlation.stride.back() > 1 &&
           correlation.out_channels() >= kFewestChannelLanes;
}

View correlate(Call& call, Correlation correlation) {
    const bool has_phases = call.flag("transposed") && std::ranges::max(correlation.stride) > 1;
    for (std::size_t axis = 0; call.flag("transposed") && !has_phases && axis < correlation.stride.size();
         ++axis)
        correlation = phase_of(correlation, axis, 0);

    Axes order;
    if (has_channel_lanes(call, correlation)) {
        order = correlation.channels_last();
        auto weight_order = axis_range(0, correlation.weight.rank());
        std::rotate(weight_order.begin() + 1, weight_order.begin() + 2, weight_order.end());
        correlation.weight =
            call.map("filters", correlation.weight.shape, correlation.weight.each(), weight_order);
        if (auto result = has_phases ? std::nullopt : by_winograd(call, correlation)) return *result;
    } else if (correlation.input.strides.back() > 1 ||
               (has_phases && interleaves_by_copies(call, correlation))) {
        order = correlation.channels_last();
    }
    auto result = call.allocate("convolution", correlation.result_shape(), order);
    if (has_phases) {
        correlate_phases(call, correlation, result);
    } else {
        std::vector parts{correlation};
        pad_input(call, parts);
        correlate_into(call, parts.front(), result);
    }
    return result;
}

Views convolution(Call& call) {
    const auto correlation = operands_of(call);
    const auto sums = correlate(call, correlation);
    auto value = sums.each();
    if (call.has("bias")) {
        Extents per_channel(sums.rank() - 1, 1);
        std::ranges::copy(std::span(sums.shape).subspan(1, 2), per_channel.begin());
        value = value + call.reshape(call.tensor("bias"), per_channel).at(sums.shape);
    }
    // The groups lie side by side in either layout, so the reshape is free.
    const bool stays = wants_channels_last(call) && sums.strides.back() > 1;
    if (stays) call.requests().on("layout", call.name()).grant({"channels_last"});
    const auto order = stays ? correlation.channels_last() : axis_range(0, sums.rank());
    const bool is_in_order =
        sums.access(sums.shape) == View::dense(sums.buffer, sums.type, sums.shape, order).access(sums.shape);
    return {
        call.reshape(is_in_order && !call.has("bias") ? sums : call.map("features", sums.shape, value, order),
                     call.shape())};
}

}  // namespace

Extents Correlation::result_shape() const {
    Extents shape{input.shape[0], input.shape[1], out_channels()};
    shape.insert(shape.end(), positions.begin(), positions.end());
    return shape;
}

Axes Correlation::channels_last() const {
    auto order = axis_range(0, input.rank());
    std::rotate(order.begin() + 1, order.begin() + kFirstSpatial, order.end());
    return order;
}

Rules convolution_rules() { return {{"convolution", convolution}}; }

}  // namespace evokernel::compiler
