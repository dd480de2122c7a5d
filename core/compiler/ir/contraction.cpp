#include "core/compiler/ir/contraction.h"

#include <algorithm>

namespace evokernel::compiler {
namespace {

bool is_plain_load(const Expr& factor) { return factor.op() == Op::Load && factor.access().is_plain(); }

/// The load from memory that varies along the most axes.
std::optional<Access> largest_load(const Expr& factor) {
    auto loads = loads_of(factor);
    std::erase_if(loads, [](const Access& load) { return load.counts() || !load.lookups.empty(); });
    if (loads.empty()) return std::nullopt;
    return std::ranges::min(loads, {},
                            [](const Access& load) { return std::ranges::count(load.strides, Size(0)); });
}

}  // namespace

std::optional<Contraction> as_contraction(const Stage& stage) {
    const auto& factors = stage.value.operands();
    if (!stage.reduces() || stage.is_exact() || stage.reduction != Reduction::Sum ||
        stage.value.op() != Op::Multiply ||
        !(stage.is_product || std::ranges::all_of(factors, is_plain_load))) {
        return std::nullopt;
    }
    const auto operand = [](const Expr& factor, std::optional<Expr>& computed) {
        if (is_plain_load(factor)) return std::optional(factor.access());
        computed = factor;
        return largest_load(factor);
    };
    Contraction product;
    const auto left = operand(factors[0], product.computed_left);
    const auto right = operand(factors[1], product.computed_right);
    if (!left || !right) return std::nullopt;
    product.left = *left;
    product.right = *right;
    for (std::size_t axis = 0; axis < stage.kept; ++axis) {
        const bool in_left =
            product.computed_left ? varies_along(factors[0], axis) : left->varies_along(axis);
        const bool in_right =
            product.computed_right ? varies_along(factors[1], axis) : right->varies_along(axis);
        (in_left == in_right ? product.batch : in_left ? product.rows : product.columns).push_back(axis);
    }
    if (product.rows.empty() || product.columns.empty()) return std::nullopt;
    product.depth = axis_range(stage.kept, stage.extents.size());
    return product.rows.back() < product.columns.back() ? product : product.swapped();
}

bool has_tiny_matrices(const Stage& stage) {
    constexpr std::int64_t kFewTerms = 8;
    const auto product = as_contraction(stage).value();
    const auto count = [&](const Axes& axes) { return element_count(pick(stage.extents, axes)); };
    return stage.terms() <= kFewTerms && std::min(count(product.rows), count(product.columns)) <= kFewTerms;
}

}  // namespace evokernel::compiler
