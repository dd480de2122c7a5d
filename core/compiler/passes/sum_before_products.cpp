#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

// An addition from memory costs about this many of a tiled product's multiply-adds.
constexpr std::int64_t kCostOfSum = 4;

/// `scale * element + rest`.
struct Linear {
    Expr scale;
    Expr rest;
};

/// `value` as a linear function of the one element that it loads from `buffer`, if it is one.
std::optional<Linear> linear_in(const Expr& value, BufferId buffer) {
    if (!value.reads(buffer)) return Linear{0.0, value};
    if (value.op() == Op::Load) return Linear{1.0, 0.0};
    if (value.op() < Op::Add || value.op() > Op::Divide) return std::nullopt;
    auto first = value.operands()[0];
    auto second = value.operands()[1];
    if (value.op() == Op::Multiply && second.reads(buffer)) std::swap(first, second);
    const auto a = linear_in(first, buffer);
    const auto b = linear_in(second, buffer);
    if (!a || !b) return std::nullopt;
    const auto both = [&](const Expr& scale, const Expr& rest) {
        return Linear{Expr::apply(value.op(), {a->scale, scale}), Expr::apply(value.op(), {a->rest, rest})};
    };
    if (value.op() == Op::Add || value.op() == Op::Subtract) return both(b->scale, b->rest);
    return second.reads(buffer) ? std::nullopt : std::optional(both(second, second));
}

bool varies_along(const Expr& value, std::size_t axis) {
    return std::ranges::any_of(loads_of(value), [&](const Access& load) { return load.varies_along(axis); });
}

/// Builds sums over some axes of one space, as steps that go before the one that is being replaced.
struct Sums {
    Program& program;
    Extents space;
    std::vector<Step> steps;

    Axes spanned_by(const Expr& value) const {
        auto axes = axis_range(0, space.size());
        std::erase_if(axes, [&](std::size_t axis) { return !varies_along(value, axis); });
        return axes;
    }

    Expr sum(const Expr& value, const Axes& summed) {
        const auto is_summed = [&](std::size_t axis) { return std::ranges::count(summed, axis) > 0; };
        Size repeats = 1;
        for (const auto axis : summed) repeats *= varies_along(value, axis) ? 1 : space[axis];
        const Expr times = static_cast<double>(repeats.fixed());

        auto order = spanned_by(value);
        const auto terms = std::ranges::stable_partition(order, std::not_fn(is_summed));
        if (terms.empty()) return value * times;
        const Axes kept(order.begin(), terms.begin());
        const auto strides = dense_strides(pick(space, kept));
        Access result{program.add_temporary("sum", element_count(pick(space, kept))), 0,
                      Extents(space.size())};
        for (std::size_t i = 0; i < kept.size(); ++i) result.strides[kept[i]] = strides[i];

        Step step{space, kept.size(), Reduction::Sum, value, result};
        arrange_axes(step, order);
        simplify_axes(step);
        steps.push_back(std::move(step));
        return Expr(result) * times;
    }
};

/// The steps that take the place of `product` and of the `total` that sums it; none if that does not pay.
std::vector<Step> summed_first(Program& program, const Step& product, Step total) {
    const auto buffer = product.store.buffer;
    auto loads = loads_of(total.value);
    std::erase_if(loads, [&](const Access& load) { return load.buffer != buffer; });
    if (loads.size() != 1 || !total.terms().is_fixed()) return {};
    const auto coordinates = locate(total, loads.front(), product);
    const auto linear = coordinates ? linear_in(total.value, buffer) : std::nullopt;
    const auto summed = axis_range(total.kept, total.extents.size());
    if (!linear ||
        std::ranges::any_of(summed, [&](std::size_t axis) { return varies_along(linear->scale, axis); }))
        return {};

    Sums sums{program, total.extents};
    for (auto axis = product.kept; axis < product.extents.size(); ++axis)
        sums.space.push_back(product.extents[axis]);
    const auto widened = [&](const Expr& value) {
        return change_loads(value, [&](Access& load) { load.strides.resize(sums.space.size()); });
    };
    auto factors = value_at(product, *coordinates, total.extents.size()).operands();
    auto remaining = axis_range(total.kept, sums.space.size());
    for (std::size_t side = 0; side < 2; ++side) {
        auto own = summed;
        std::erase_if(own, [&](std::size_t axis) {
            return !varies_along(factors[side], axis) || varies_along(factors[1 - side], axis);
        });
        if (own.empty()) continue;
        factors[side] = sums.sum(factors[side], own);
        std::erase_if(remaining, [&](std::size_t axis) { return std::ranges::count(own, axis) > 0; });
    }
    Size cost = 0;
    for (const auto& step : sums.steps) cost += step.iterations() * kCostOfSum;
    if (cost == 0 || cost >= product.iterations()) return {};

    const auto products = sums.sum(factors[0] * factors[1], remaining);
    total.value = products * widened(linear->scale) + sums.sum(widened(linear->rest), summed);
    arrange_axes(total, axis_range(0, total.kept));
    simplify_axes(total);
    sums.steps.push_back(std::move(total));
    return sums.steps;
}

}  // namespace

void sum_before_products(Program& program) {
    auto& steps = program.steps;
    for (auto position = std::ssize(steps); position-- > 0;) {
        const auto product = steps.begin() + position;
        const auto buffer = product->store.buffer;
        const auto reads = [&](const Step& step) { return step.reads(buffer); };
        if (!as_contraction(*product) || !program.fills_buffer(*product) ||
            program.buffers[buffer].storage != Storage::Temporary ||
            std::ranges::count_if(steps, reads) != 1) {
            continue;
        }
        const auto total = std::ranges::find_if(steps, reads);
        if (!total->reduces() || total->reduction != Reduction::Sum || total->is_exact() ||
            !program.may_put_off(static_cast<std::size_t>(position),
                                 static_cast<std::size_t>(total - steps.begin())))
            continue;
        const auto replacement = summed_first(program, *product, *total);
        if (replacement.empty()) continue;
        steps.insert(steps.erase(total), replacement.begin(), replacement.end());
        steps.erase(steps.begin() + position);
    }
}

}  // namespace evokernel::compiler
