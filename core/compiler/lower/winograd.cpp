#include <cmath>

#include "core/compiler/lower/correlation.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kFewestChannels = 8;
constexpr std::size_t kMostAxes = 2;  // each one multiplies the rounding error

/// Where polynomials are evaluated, besides infinity. Points near one and their reciprocals round least.
std::vector<double> finite_points(std::size_t points) {
    if (points == 6) return {0, 0.625, -0.625, 1.5, -1.5};
    return {0, 1, -1, 2, -2, 0.5, -0.5};
}

using Matrix = std::vector<std::vector<double>>;

/// Toom-Cook's three matrices, for `results` outputs of a filter of `taps`.
struct Transforms {
    Matrix input;
    Matrix weight;
    Matrix result;

    Transforms(std::size_t results, std::size_t taps) : result(results) {
        const auto points = results + taps - 1;
        const auto finite = finite_points(points);
        for (std::size_t i = 0; i < points; ++i) {
            const bool is_finite = i + 1 < points;
            const auto power = [&](std::size_t exponent, std::size_t count) {
                return is_finite ? std::pow(finite.at(i), exponent) : exponent + 1 == count ? 1.0 : 0.0;
            };
            // The polynomial that is zero at every other finite point, and its value at this one.
            auto& polynomial = input.emplace_back(points);
            polynomial[0] = 1;
            double value = 1;
            for (std::size_t other = 0; other + 1 < points; ++other) {
                if (other == i) continue;
                for (auto degree = points; degree-- > 0;)
                    polynomial[degree] =
                        (degree > 0 ? polynomial[degree - 1] : 0) - finite.at(other) * polynomial[degree];
                value *= is_finite ? finite.at(i) - finite.at(other) : 1;
            }
            weight.emplace_back();
            for (std::size_t tap = 0; tap < taps; ++tap) weight.back().push_back(power(tap, taps) / value);
            for (std::size_t row = 0; row < results; ++row) result[row].push_back(power(row, results));
        }
    }
};

/// Multiplies `view` along `axis` by `matrix`. The result is row-major.
View transformed(Builder& builder, std::string_view purpose, const View& view, std::size_t axis,
                 const Matrix& matrix) {
    auto shape = view.shape;
    shape[axis] = matrix.size();
    auto result = builder.allocate(purpose, shape);
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        Expr sum = 0.0;
        for (std::size_t column = 0; column < matrix[row].size(); ++column) {
            const auto factor = matrix[row][column];
            const auto term = view.narrowed(axis, column, 1).each();
            if (factor != 0) sum = factor == -1 && !sum.is(0) ? sum - term : sum + term * factor;
        }
        builder.store(result.narrowed(axis, row, 1), sum);
    }
    return result;
}

/// The results in a tile along each spatial axis, or 0 where the axis is left as it is.
Shape tile_lengths(const Correlation& correlation, std::int64_t points) {
    Shape lengths(correlation.positions.size());
    std::size_t chosen = 0;
    for (auto axis = lengths.size(); axis-- > 0 && chosen < kMostAxes;) {
        const auto taps = correlation.taps(axis).fixed();
        const bool is_plain = correlation.stride[axis] == 1 && correlation.dilation[axis] == 1;
        if (!is_plain || taps < 2 || taps >= points || !correlation.positions[axis].is_fixed()) continue;
        lengths[axis] = points - taps + 1;
        ++chosen;
    }
    return lengths;
}

}  // namespace

std::optional<View> correlate_by_winograd(Builder& builder, const Correlation& correlation,
                                          std::int64_t points) {
    const auto lengths = tile_lengths(correlation, points);
    if (std::ranges::max(lengths) == 0 ||
        std::min(correlation.in_channels(), correlation.out_channels()) < kFewestChannels)
        return std::nullopt;
    auto tiled = correlation;
    Extents before(correlation.input.rank());
    auto shape = correlation.input.shape;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        if (lengths[axis] != 0)
            tiled.positions[axis] = round_up(tiled.positions[axis].fixed(), lengths[axis]);
        before[kFirstSpatial + axis] = correlation.padding[axis];
        shape[kFirstSpatial + axis] = tiled.reach(axis);
    }
    const auto transforms_for = [&](std::size_t axis) {
        return Transforms(static_cast<std::size_t>(lengths[axis]),
                          static_cast<std::size_t>(correlation.taps(axis).fixed()));
    };

    // Each spatial axis becomes two: a tile and a point in it, or else a position and a tap.
    // So the weights are [1, k0, 1, k1..., g, i, o], and the input [n, p0, k0, p1, k1..., g, i].
    auto weight = correlation.weight;
    for (const std::size_t axis : {0, 1, 0}) weight = weight.moved(axis, weight.rank() - 1);
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        weight = weight.with_axis(2 * axis);
        if (lengths[axis] != 0)
            weight = transformed(builder, "filter_points", weight, 2 * axis + 1, transforms_for(axis).weight);
    }
    const auto order = correlation.channels_last();
    auto input = builder.padded(correlation.input, before, shape, 0.0, order).permuted(order);
    for (std::size_t axis = 0, place = 1; axis < lengths.size(); ++axis, ++place) {
        if (lengths[axis] == 0) continue;
        input = input.windows(place, tiled.positions[axis] / lengths[axis], lengths[axis], points);
        input = transformed(builder, "input_points", input, ++place, transforms_for(axis).input);
    }
    Axes summed;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        if (lengths[axis] != 0) continue;
        input = input.windows(1 + 2 * axis, tiled.positions[axis], correlation.stride[axis],
                              correlation.taps(axis), correlation.dilation[axis]);
        summed.push_back(2 + 2 * axis);
    }
    summed.push_back(input.rank() - 1);
    input = input.with_axis(input.rank());
    auto space = input.shape;
    space.back() = correlation.out_channels();

    auto result =
        builder.reduce("point_sums", space, summed, Reduction::Sum, input.at(space) * weight.at(space));
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        if (lengths[axis] != 0)
            result = transformed(builder, "convolution", result, 2 + 2 * axis, transforms_for(axis).result);
    }
    auto whole_tiles = View::dense(result.buffer, result.type, tiled.result_shape(), order);
    whole_tiles.shape = correlation.result_shape();
    return whole_tiles;
}

}  // namespace evokernel::compiler
