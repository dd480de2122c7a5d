#include <cmath>

#include "core/compiler/lower/reducer.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kShortestStretch = 256;
constexpr std::int64_t kLongestStretch = 1024;
constexpr std::int64_t kElementsWorthNarrowing = 1 << 22;

/// The first position at which `extreme` occurs in `x`, counted in row-major order over the reduced axes.
View position_of(const Reducer& r, const Expr& x, const View& extreme) {
    Extents reduced(r.source.rank(), 1);
    for (const auto axis : r.axes) reduced[axis] = r.source.shape[axis];
    const auto position = r.at(View::counting(reduced));
    const auto never = number_of(r.count(), r.source.shape, DType::Int64);
    const auto if_nan = where(equal(x, x), never, position);
    return r.reduce("position", Reduction::Min, where(equal(x, r.at(extreme)), position, if_nan));
}

/// How far apart stretches start, so that they overlap least and are whole repeats where they can be.
std::int64_t stride_of_stretches(std::int64_t length) {
    const auto waste = [&](std::int64_t stride) {
        return std::tuple(length % stride, stride % 64 != 0, -stride);
    };
    auto best = kShortestStretch;
    for (auto stride = best; stride <= std::clamp(length / 32, kShortestStretch + 64, kLongestStretch);
         ++stride)
        best = waste(stride) < waste(best) ? stride : best;
    return best;
}

/// `narrow`: the extreme and its position, which is sought only in the first stretch that has the extreme.
std::optional<std::pair<View, View>> by_stretches(const Reducer& r, Reduction reduction) {
    auto& call = r.call;
    const auto asked = call.requests().on("narrow", call.name());
    if (asked.empty()) return std::nullopt;
    if (r.axes.size() != 1 || r.type != DType::Float32 || r.source.strides[r.axes.front()] != 1 ||
        !r.count().is_fixed() || r.count() < 4 * kShortestStretch) {
        asked.decline(
            "it needs a row of at least 1024 floating-point numbers side by side, whose length is fixed");
        return std::nullopt;
    }
    if (!asked.is_singled_out() && element_count(r.source.shape) < kElementsWorthNarrowing) {
        asked.decline("its further launches would cost more");
        return std::nullopt;
    }
    asked.grant({});
    const auto axis = r.axes.front();
    const auto length = r.count().fixed();
    const auto stride = stride_of_stretches(length);
    const Reducer all{
        call, r.source.windows(axis, length / stride, stride, stride + length % stride), {axis + 1}, r.type};
    const Reducer among{call, all.reduce("extremes", reduction, all.x()), {axis}, r.type};
    const auto extreme = among.reduce("extreme", reduction, among.x());
    const auto which = position_of(among, among.x(), extreme);
    const Reducer one{call, all.source.narrowed(axis, 0, 1), {axis + 1}, r.type};
    auto chosen = one.source.access(one.source.shape);
    chosen.lookups.push_back({which.access(one.source.shape), stride, length / stride, Index::Given});
    const auto within = position_of(one, Expr(chosen).as(r.type), extreme);
    return std::pair(
        extreme, call.map("place", which.shape,
                          which.each() * Expr(static_cast<Number>(stride), DType::Int64) + within.each()));
}

Rule plain(Reduction reduction) {
    return [reduction](Call& call) {
        const auto r = Reducer::over_dim(call);
        const bool gives_truth = call.dtype() == DType::Bool || call.op() == "any";
        if (call.op() == "any" && r.count() == 0) return Views{call.map("any", call.shape(), 0.0)};
        if (const auto found = call.wants(1) ? by_stretches(r, reduction) : std::nullopt)
            return Views{r.result(found->first).front(), r.result(found->second).front()};
        const auto value =
            r.reduce(call.op(), gives_truth && reduction == Reduction::Sum ? Reduction::Max : reduction,
                     gives_truth ? truth(r.source.each()) : r.x());
        auto results = r.result(value);
        if (call.wants(1)) results.push_back(r.result(position_of(r, r.x(), value)).front());
        return results;
    };
}

Rule arg_reduction(Reduction reduction) {
    return [reduction](Call& call) {
        auto r = Reducer::over_dim(call);
        r.type = r.source.type;
        if (const auto found = by_stretches(r, reduction)) return r.result(found->second);
        return r.result(position_of(r, r.x(), r.reduce("extreme", reduction, r.x())));
    };
}

Rule scan(Reduction reduction) {
    return [reduction](Call& call) {
        const auto axis = call.axis("dim", call.shape().size());
        return Views{call.scan(call.op(), call.shape(), axis, reduction, call.element("self"))};
    };
}

Views mean(Call& call) {
    const auto r = Reducer::over_dim(call);
    return r.result(r.average("mean", r.x()));
}

Views variance(Call& call) {
    const auto r = Reducer::over_dim(call);
    const auto [mean, biased] = r.moments();
    const auto count = number_of(r.count(), biased.shape, biased.type);
    const auto freedom = maximum(count - (call.has("correction") ? call.number("correction") : 1), 0.0);
    const auto variance = call.map("variance", biased.shape, biased.each() * (count / freedom));
    return {r.result(variance).front(), r.result(mean).front()};
}

Views vector_norm(Call& call) {
    const auto r = Reducer::over_dim(call);
    const double order = call.number("ord");
    const auto size = absolute(r.x());
    if (std::isinf(order))
        return r.result(r.reduce("norm", order > 0 ? Reduction::Max : Reduction::Min, size));
    if (order == 0) return r.result(r.reduce("norm", Reduction::Sum, where(r.x(), 1.0, 0.0)));
    if (order == 1) return r.result(r.reduce("norm", Reduction::Sum, size));
    if (order == 2)
        return r.result(r.then("norm", r.reduce("squares", Reduction::Sum, r.x() * r.x()), square_root));
    const auto powers = r.reduce("powers", Reduction::Sum, exponential(logarithm(size) * order));
    return r.result(
        r.then("norm", powers, [&](const Expr& sum) { return exponential(logarithm(sum) / order); }));
}

Views softmax(Call& call) {
    const auto r = Reducer::over_dim(call);
    const auto beside = call.has("beside") ? std::optional(call.tensor("beside").each()) : std::nullopt;
    auto largest = r.reduce("largest", Reduction::Max, r.x());
    if (beside) largest = r.then("top", largest, [&](const Expr& own) { return maximum(own, *beside); });
    const auto weights = call.map("weights", call.shape(), exponential(r.x() - r.at(largest)));
    const auto scale =
        r.then("scale", r.reduce("total", Reduction::Sum, r.at(weights)), [&](const Expr& total) {
            return 1.0 / (beside ? total + exponential(*beside - largest.each()) : total);
        });
    return {call.map("softmax", call.shape(), r.at(weights) * r.at(scale))};
}

Views log_softmax(Call& call) {
    const auto r = Reducer::over_dim(call);
    const auto shifted = r.x() - r.at(r.reduce("largest", Reduction::Max, r.x()));
    const auto log_total =
        r.then("log_total", r.reduce("total", Reduction::Sum, exponential(shifted)), logarithm);
    return {call.map("log_softmax", call.shape(), shifted - r.at(log_total))};
}

}  // namespace

Rules reduction_rules() {
    return {
        {"sum", plain(Reduction::Sum)},
        {"prod", plain(Reduction::Product)},
        {"amax", plain(Reduction::Max)},
        {"amin", plain(Reduction::Min)},
        {"max", plain(Reduction::Max)},
        {"min", plain(Reduction::Min)},
        {"any", plain(Reduction::Max)},
        {"argmax", arg_reduction(Reduction::Max)},
        {"argmin", arg_reduction(Reduction::Min)},
        {"cumsum", scan(Reduction::Sum)},
        {"cumprod", scan(Reduction::Product)},
        {"mean", mean},
        {"var", variance},
        {"var_mean", variance},
        {"linalg_vector_norm", vector_norm},
        {"_softmax", softmax},
        {"_log_softmax", log_softmax},
    };
}

}  // namespace evokernel::compiler
