#include "core/domain/varying.h"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <numeric>

#include "core/domain/formula.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostListed = 32;
constexpr double kGreatestWeight = 1e9;
constexpr std::int64_t kGreatestSize = std::int64_t{1} << 31;

std::optional<std::int64_t> whole_number(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<double> weight_in(std::string_view text) {
    double weight = 0;
    const auto* end = std::from_chars(text.data(), text.data() + text.size(), weight).ptr;
    const bool fits = end == text.data() + text.size() && weight > 0 && weight <= kGreatestWeight;
    return fits ? std::optional(weight) : std::nullopt;
}

}  // namespace

void add_varying(std::string_view setting, std::vector<VaryingSize>& varying) {
    const auto equals = std::min(setting.find('='), setting.size());
    const std::string name(trim(setting.substr(0, equals)));
    std::map<std::int64_t, double> values;
    for (const auto word : split(setting.substr(std::min(equals + 1, setting.size())), ',')) {
        const auto colon = word.find(':');
        const auto value = whole_number(trim(word.substr(0, colon)));
        if (!value || *value < 1 || *value > kGreatestSize)
            throw InputError("--vary {}: '{}' is not a whole number from 1 to {}", setting, word,
                             kGreatestSize);
        const auto weight = colon == std::string_view::npos ? 1 : weight_in(trim(word.substr(colon + 1)));
        if (!weight)
            throw InputError("--vary {}: in '{}', the weight is not a number above 0 and up to {:g}", setting,
                             word, kGreatestWeight);
        if (values.emplace(*value, *weight).first->second != *weight)
            throw InputError("--vary {}: {} is given two weights", setting, *value);
    }
    if (name.empty() || values.size() < 2) {
        throw InputError(
            "--vary {}: write it as NAME=1,128,8192, with two or more values; --set fixes a size", setting);
    }
    std::erase_if(varying, [&](const VaryingSize& size) { return size.name == name; });
    auto& added = varying.emplace_back(VaryingSize{name});
    for (const auto& [value, weight] : values) {
        added.values.push_back(value);
        added.weights.push_back(weight);
    }
    if (std::ranges::adjacent_find(added.weights, std::not_equal_to{}) == added.weights.end())
        added.weights.clear();
    // So that the order of the flags makes no other problem.
    std::ranges::sort(varying, {}, &VaryingSize::name);
    if (const auto count = listed_sizes(varying).size(); count > kMostListed)
        throw InputError("--vary lists {} combinations of sizes, and at most {} are timed", count,
                         kMostListed);
}

std::vector<Sizes> listed_sizes(const std::vector<VaryingSize>& varying) {
    std::vector<Sizes> combinations(1);
    for (const auto& [name, values, weights] : varying) {
        for (auto& sizes : std::exchange(combinations, {})) {
            for (const auto value : values) {
                sizes[name] = value;
                combinations.push_back(sizes);
            }
        }
    }
    return combinations;
}

std::vector<double> listed_weights(const std::vector<VaryingSize>& varying) {
    std::vector<double> shares;
    for (const auto& sizes : listed_sizes(varying)) {
        auto& share = shares.emplace_back(1);
        for (const auto& [name, values, weights] : varying) {
            if (!weights.empty())
                share *= weights.at(std::ranges::find(values, sizes.at(name)) - values.begin());
        }
    }
    const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (auto& share : shares) share /= whole;
    return shares;
}

std::string format_varying(const VaryingSize& size) {
    auto text = size.name;
    for (std::size_t i = 0; i < size.values.size(); ++i) {
        text += fmt::format("{}{}", i == 0 ? '=' : ',', size.values[i]);
        if (!size.weights.empty()) text += fmt::format(":{}", size.weights.at(i));
    }
    return text;
}

Problem at_sizes(const Problem& problem, const Sizes& sizes) {
    auto call = problem;
    if (problem.varying.empty()) return call;
    call.graph.reset();
    for (const auto& [name, value] : sizes) call.sizes[name] = value;
    for (auto* tensors : {&call.inputs, &call.outputs}) {
        for (auto& tensor : *tensors) {
            for (std::size_t axis = 0; axis < tensor.formulas.size(); ++axis)
                tensor.shape.at(axis) = evaluate_formula(tensor.formulas[axis], call.sizes);
        }
    }
    const auto listed = listed_sizes(problem.varying);
    const auto position = static_cast<std::size_t>(std::ranges::find(listed, sizes) - listed.begin());
    if (position < problem.listed_flops.size()) call.flops = problem.listed_flops[position];
    return call;
}

Sizes call_sizes(const Problem& problem) {
    Sizes sizes;
    for (const auto& size : problem.varying) sizes[size.name] = problem.sizes.at(size.name);
    return sizes;
}

std::int64_t evaluate_formula(std::string_view formula, const Sizes& sizes) {
    const auto value = read_formula<std::int64_t>(formula, [&](std::string_view word) {
        const auto size =
            std::ranges::find(sizes, word, [](const auto& each) { return identifier_from(each.first); });
        return size == sizes.end() ? std::nullopt : std::optional(size->second);
    });
    if (!value) throw InputError("a shape has `{}`, which is no formula of the sizes that vary", formula);
    return *value;
}

std::string format_sizes(const Sizes& sizes) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : sizes) parts.push_back(fmt::format("{}={}", name, value));
    return join(parts, ", ");
}

std::string format_extents(const TensorSpec& tensor) {
    return tensor.formulas.empty() ? format_shape(tensor.shape) : "[" + join(tensor.formulas, ", ") + "]";
}

}  // namespace evokernel
