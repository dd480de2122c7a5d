#pragma once

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {

constexpr std::size_t kFirstSpatial = 3;  ///< axis of a correlation's tensors

/// `result[n, g, o, p...]` is the sum over i and k... of
/// `input[n, g, i, p * stride + k * dilation - padding...] * weight[g, o, i, k...]`, with zeros outside the
/// input. Every convolution is made of these. The lists have an entry for each spatial axis.
struct Correlation {
    View input;
    View weight;
    Extents positions;
    Shape stride;
    Shape dilation;
    Shape padding;

    Size taps(std::size_t axis) const { return weight.shape[kFirstSpatial + axis]; }
    Size in_channels() const { return weight.shape[2]; }
    Size out_channels() const { return weight.shape[1]; }
    Extents result_shape() const;

    /// How far along a spatial axis the windows reach, the padding included.
    Size reach(std::size_t axis) const {
        return (positions[axis] - 1) * stride[axis] + (taps(axis) - 1) * dilation[axis] + 1;
    }

    /// The order in memory of the input's or the result's axes, with the channels innermost.
    Axes channels_last() const;
};

/// Winograd's minimal filtering on `points` points, along up to two axes. The result has its channels last.
/// Nothing if no axis suits it, or there are too few channels to pay for the transforms.
std::optional<View> correlate_by_winograd(Builder& builder, const Correlation& correlation,
                                          std::int64_t points);

}  // namespace evokernel::compiler
