#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

// Storing a partial result and loading it again costs about this many taps.
constexpr std::int64_t kCostOfStage = 3;

/// A window that slides over the last axes of a tensor.
class Window {
public:
    Window(Call& call, std::size_t axes)
        : call_(call),
          first_(call.shape().size() - axes),
          taps_(call.for_each_axis("kernel_size", axes)),
          stride_(call.for_each_axis("stride", axes, taps_)),
          padding_(call.for_each_axis("padding", axes, {0})),
          dilation_(call.for_each_axis("dilation", axes, {1})) {}

    View padded(const View& source, const Expr& fill) const {
        Extents before(source.rank());
        auto shape = source.shape;
        for (std::size_t axis = 0; axis < taps_.size(); ++axis) {
            before[first_ + axis] = padding_[axis];
            // Where the last window ends may depend on a size, and then there is room for the furthest.
            const auto trail = reach(axis) - padding_[axis] - shape[first_ + axis];
            shape[first_ + axis] +=
                padding_[axis] + (trail.is_fixed() ? trail : std::max<std::int64_t>(trail.upper_bound(), 0));
        }
        return call_.padded(source, before, shape, fill);
    }

    /// Reduces an axis at a time where windows overlap enough, or are long enough, for that to be less work.
    View reduce(const View& padded, Reduction reduction) const {
        const auto all = axis_range(0, taps_.size());
        Size staged_cost = 0;
        auto shape = padded.shape;
        for (const auto axis : all) {
            shape[first_ + axis] = positions(axis);
            staged_cost += element_count(shape) * (taps_[axis] + kCostOfStage);
        }
        if (staged_cost >= element_count(shape) * (evokernel::element_count(taps_) + kCostOfStage))
            return reduce_along(all, slid(padded, all), reduction);
        auto result = padded;
        for (const auto axis : all) result = reduce_along({axis}, slid(result, {axis}), reduction);
        return result;
    }

    /// Where in its plane each window's first largest element lies, or else its last NaN.
    View position_of(const View& largest, const View& bordered, const Extents& source_shape) const {
        const auto all = axis_range(0, taps_.size());
        auto plane = source_shape;
        std::fill_n(plane.begin(), first_, 1);
        const Expr never(element_count(plane).upper_bound(), DType::Int64);
        auto spread = largest;
        for (auto axis = taps_.size(); axis-- > 0;) spread = spread.with_axis(first_ + axis + 1);
        const auto taps = slid(bordered, all);
        const auto place = slid(padded(View::counting(plane), never), all).at(taps.shape);
        const auto if_nan = where(equal(taps.each(), taps.each()), never, -1.0 - place);
        const auto found = where(equal(taps.each(), spread.at(taps.shape)), place, if_nan);
        const auto least = call_.reduce("least", taps.shape, tap_axes(all), Reduction::Min, found);
        return call_.reshape(call_.map("position", least.shape, maximum(least.each(), -1.0 - least.each())),
                             call_.shape());
    }

    /// Each window's sum over how many elements it averages. Those beyond the padding never count.
    Expr average(const Expr& sum, const Extents& source_shape, bool counts_padding) const {
        Extents shape(call_.shape().size(), 1);
        std::vector<std::pair<std::size_t, std::int64_t>>
            ragged;  // each such axis, with the margin that counts
        Expr count = 1.0;
        for (std::size_t axis = 0; axis < taps_.size(); ++axis) {
            const auto margin = counts_padding ? padding_[axis] : 0;
            if (margin == padding_[axis] &&
                (reach(axis) - source_shape[first_ + axis]).upper_bound() <= 2 * margin) {
                count = count * static_cast<double>(taps_[axis]);
            } else {
                shape[first_ + axis] = positions(axis);
                ragged.emplace_back(axis, margin);
            }
        }
        for (const auto& [axis, margin] : ragged) {
            const auto start =
                position_along(first_ + axis, shape).as(sum.type()) * static_cast<double>(stride_[axis]) -
                static_cast<double>(padding_[axis]);
            const auto end = minimum(start + static_cast<double>(taps_[axis]),
                                     number_of(source_shape[first_ + axis] + margin, shape, sum.type()));
            count = count * (end - maximum(start, static_cast<double>(-margin)));
        }
        const auto table = [&](const Expr& value) {
            return ragged.empty() ? value : call_.map("share", shape, value).at(call_.shape());
        };
        return divides() ? sum / table(count) : sum * table(1.0 / count);
    }

    bool divides() const { return !is_floating(call_.type()) || call_.feeds_jump(); }

private:
    const Size& positions(std::size_t axis) const { return call_.shape()[first_ + axis]; }
    Size reach(std::size_t axis) const {
        return (positions(axis) - 1) * stride_[axis] + (taps_[axis] - 1) * dilation_[axis] + 1;
    }

    /// `view` with an axis of taps after each of `axes`.
    View slid(View view, const Axes& axes) const {
        for (auto i = axes.size(); i-- > 0;)
            view = view.windows(first_ + axes[i], positions(axes[i]), stride_[axes[i]], taps_[axes[i]],
                                dilation_[axes[i]]);
        return view;
    }

    Axes tap_axes(Axes axes) const {
        for (std::size_t i = 0; i < axes.size(); ++i) axes[i] += first_ + i + 1;
        return axes;
    }

    View reduce_along(const Axes& axes, const View& taps, Reduction reduction) const {
        const auto reduced = tap_axes(axes);
        auto others = axis_range(0, taps.rank());
        std::erase_if(others, [&](std::size_t axis) { return std::ranges::count(reduced, axis) > 0; });
        return call_.reduce("pooled", taps.shape, reduced, reduction, taps.each()).permuted(others);
    }

    Call& call_;
    std::size_t first_;
    Shape taps_;
    Shape stride_;
    Shape padding_;
    Shape dilation_;
};

Rule max_pool(std::size_t axes) {
    return [axes](Call& call) {
        const Window window(call, axes);
        const auto source = call.tensor("self");
        const auto padded = window.padded(source, {least_of(source.type), source.type});
        Views results{window.reduce(padded, Reduction::Max)};
        if (call.wants(1)) results.push_back(window.position_of(results.front(), padded, source.shape));
        return results;
    };
}

Rule average_pool(std::size_t axes) {
    return [axes](Call& call) {
        const Window window(call, axes);
        const auto source = call.tensor("self");
        const auto sums = window.reduce(window.padded(source, 0.0), Reduction::Sum).each();
        if (!call.has("divisor_override"))
            return Views{call.map("average", call.shape(),
                                  window.average(sums, source.shape, call.flag("count_include_pad")))};
        const auto divisor = call.element("divisor_override");
        return Views{
            call.map("average", call.shape(), window.divides() ? sums / divisor : sums * (1.0 / divisor))};
    };
}

}  // namespace

Rules pooling_rules() {
    return {
        {"max_pool2d_with_indices", max_pool(2)}, {"max_pool3d_with_indices", max_pool(3)},
        {"avg_pool1d", average_pool(1)},          {"avg_pool2d", average_pool(2)},
        {"avg_pool3d", average_pool(3)},
    };
}

}  // namespace evokernel::compiler
