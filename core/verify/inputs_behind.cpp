#include "core/verify/inputs_behind.h"

#include <fmt/ranges.h>

#include <cmath>

#include "core/verify/elements.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostArguments = 6;
constexpr std::size_t kShownValues = 6;

/// "[0.5, nan, ...]: 67 values from -2 to 3, with NaN at 1".
template <class T>
std::string summarise(const std::vector<T>& values) {
    const auto shown = std::span(values).first(std::min(values.size(), kShownValues));
    if (shown.size() == values.size()) return fmt::format("[{}]", fmt::join(shown, ", "));
    std::vector<T> finite;
    std::ranges::copy_if(values, std::back_inserter(finite), [](T value) { return std::isfinite(value); });
    auto text = fmt::format("[{}, ...], {} values", fmt::join(shown, ", "), values.size());
    if (!finite.empty()) {
        const auto [least, most] = std::ranges::minmax(finite);
        text += least == most ? fmt::format(", all {}", most) : fmt::format(" from {} to {}", least, most);
        if (const auto ties = std::ranges::count(finite, most); ties > 1 && least != most)
            text += fmt::format(" (the greatest {} times, first at {})", ties,
                                std::ranges::find(values, most) - values.begin());
    }
    const auto mention = [&](std::string_view name, const auto& is_it) {
        if (const auto count = std::ranges::count_if(values, is_it); count > 0)
            text += fmt::format(", {} {} (first at {})", count, name,
                                std::ranges::find_if(values, is_it) - values.begin());
    };
    mention("NaN", [](T value) { return std::isnan(value); });
    mention("infinite", [](T value) { return std::isinf(value); });
    return text;
}

/// The leading axes of `input` that it shares with `output`, or is broadcast along.
Shape shared_index(const Shape& input, const Shape& output, const Shape& index) {
    Shape shared;
    const auto fits = [&](std::size_t axis, std::size_t other) {
        return input[axis] == output[other] || input[axis] == 1;
    };
    for (std::size_t axis = 0; axis < std::min(input.size(), output.size()) && fits(axis, axis); ++axis)
        shared.push_back(std::min(index[axis], input[axis] - 1));
    if (input.size() >= output.size() || !shared.empty()) return shared;
    const auto skipped = output.size() - input.size();
    for (std::size_t axis = 0; axis < input.size() && fits(axis, axis + skipped); ++axis)
        shared.push_back(std::min(index[axis + skipped], input[axis] - 1));
    return shared;
}

std::string describe_part(const TensorSpec& input, Bytes bytes, const Shape& index) {
    const auto strides = dense_strides(input.shape);
    std::int64_t start = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) start += index[axis] * strides[axis];
    const auto count = index.empty() ? element_count(input.shape) : strides[index.size() - 1];
    const auto values = with_elements(input.dtype, bytes, [&]<class T>(auto elements, T) {
        std::vector<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>> part;
        for (const auto element : elements.subspan(start, count)) part.push_back(static_cast<T>(element));
        return index.size() == input.shape.size() ? fmt::format("{}", part[0]) : summarise(part);
    });
    return fmt::format("{}{} = {}", input.name, index.empty() ? "" : format_shape(index), values);
}

}  // namespace

std::vector<std::string> inputs_behind(const Trial& trial, const TensorSpec& output, const Shape& index) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < trial.inputs.size() && i < kMostArguments; ++i) {
        const auto& input = trial.call->inputs[i];
        if (input.role != TensorRole::Argument || input.bytes() == 0) continue;
        auto shared = shared_index(input.shape, output.shape, index);
        lines.push_back(describe_part(input, trial.inputs[i], shared));
        if (shared.empty() || shared.size() < input.shape.size() || input.shape.back() == 1) continue;
        shared.pop_back();  // a norm or a softmax looks at the whole row
        lines.back() += ", in " + describe_part(input, trial.inputs[i], shared);
    }
    return lines;
}

}  // namespace evokernel
