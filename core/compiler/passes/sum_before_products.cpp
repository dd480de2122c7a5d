#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

// An addition from memory costs about this many of a tiled product's multiply-adds.
constexpr std::int64_t kCostOfSum = 4;

/// Builds sums over some axes of one space, as stages that go before the one that is being replaced.
struct Sums {
    Program& program;
    const Stage& product;
    Extents space;
    std::vector<Stage> stages;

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
        Access result{program.add_temporary(product.name + "_sum", element_count(pick(space, kept))), 0,
                      Extents(space.size())};
        for (std::size_t i = 0; i < kept.size(); ++i) result.strides[kept[i]] = strides[i];

        Stage stage{space, kept.size(), Reduction::Sum, value, result};
        arrange_axes(stage, order);
        simplify_axes(stage);
        stages.push_back(program.named(std::move(stage), product));
        return Expr(result) * times;
    }
};

/// The stages that take the place of `product` and of the `total` that sums it; none if that does not pay.
std::vector<Stage> summed_first(Program& program, const Stage& product, Stage total) {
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

    Sums sums{program, product, total.extents};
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
    for (const auto& stage : sums.stages) cost += stage.iterations() * kCostOfSum;
    if (cost == 0 || cost >= product.iterations()) return {};

    const auto products = sums.sum(factors[0] * factors[1], remaining);
    total.value = products * widened(linear->scale) + sums.sum(widened(linear->rest), summed);
    arrange_axes(total, axis_range(0, total.kept));
    simplify_axes(total);
    total.take_operators_of(product);
    sums.stages.push_back(std::move(total));
    return sums.stages;
}

}  // namespace

bool sum_before_products(Program& program, Requests& requests) {
    if (!requests.has("factor")) return false;
    bool has_changed = false;
    auto& stages = program.stages;
    program.count_writers();
    auto readers = program.readers();
    for (auto position = stages.size(); position-- > 0;) {
        const auto& product = stages[position];
        const auto buffer = product.store.buffer;
        const auto asked = requests.on("factor", product.name);
        if (asked.empty()) continue;
        if (!as_contraction(product)) {
            asked.decline("it is not a product");
            continue;
        }
        const bool has_one_reader = program.fills_buffer(product) && readers[buffer].size() == 1 &&
                                    program.buffers[buffer].storage == Storage::Temporary;
        const auto total = has_one_reader ? readers[buffer].front() : position;
        const bool is_summed = has_one_reader && stages[total].reduces() && !stages[total].is_exact() &&
                               stages[total].reduction == Reduction::Sum &&
                               program.may_put_off(position, total);
        const auto replacement =
            is_summed ? summed_first(program, product, stages[total]) : std::vector<Stage>{};
        if (replacement.empty()) {
            asked.decline(is_summed ? "summing its operands first would save nothing"
                                    : "its results are not just scaled, shifted and summed by one stage");
            continue;
        }
        asked.grant({});
        requests.note_gone(product.name, fmt::format("is factored into `{}`", stages[total].name));
        stages.insert(stages.erase(stages.begin() + static_cast<std::ptrdiff_t>(total)), replacement.begin(),
                      replacement.end());
        stages.erase(stages.begin() + static_cast<std::ptrdiff_t>(position));
        readers = program.readers();
        has_changed = true;
    }
    return has_changed;
}

}  // namespace evokernel::compiler
