#include "core/compiler/ir/chain.h"

namespace evokernel::compiler {

std::optional<Chain> as_chain(const Nest& nest) {
    const auto own = nest.rows.size();
    std::vector<const Stage*> products;
    for (const auto& stage : nest.stages) {
        if (stage.extents.size() > own + 1) products.push_back(&stage);
    }
    if (!nest.is_chain() || products.size() != 2) return std::nullopt;
    const auto front = as_contraction(*products[0]);
    const auto back = as_contraction(*products[1]);
    const auto fits = [&](const std::optional<Contraction>& product) {
        return product && product->columns.back() == own && product->depth == Axes{own + 1};
    };
    if (!fits(front) || !fits(back)) return std::nullopt;

    Chain chain{products[0], products[1], *front, *back};
    for (std::size_t axis = 0; axis < own; ++axis) {
        const bool is_shared =
            !varies_along(front->right_value(), axis) && !varies_along(back->right_value(), axis);
        (is_shared ? chain.rows : chain.batch).push_back(axis);
    }
    return chain.rows.empty() ? std::nullopt : std::optional(chain);
}

Yield yield_of(const Nest& nest, const Stage& stage) {
    if (stage.kept == nest.rows.size()) return Yield::One;
    return stage.extents[nest.rows.size()] == Size(nest.stream->length) ? Yield::Terms : Yield::Columns;
}

}  // namespace evokernel::compiler
