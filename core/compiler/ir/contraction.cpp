#include "core/compiler/ir/contraction.h"

#include <algorithm>

namespace evokernel::compiler {

std::optional<Contraction> as_contraction(const Step& step) {
    const auto& factors = step.value.operands();
    const auto is_plain_load = [](const Expr& factor) {
        return factor.op() == Op::Load && !factor.access().counts() && factor.access().lookups.empty();
    };
    if (!step.reduces() || step.is_exact() || step.reduction != Reduction::Sum ||
        step.value.op() != Op::Multiply || !std::ranges::all_of(factors, is_plain_load)) {
        return std::nullopt;
    }
    Contraction product{factors[0].access(), factors[1].access()};
    for (std::size_t axis = 0; axis < step.kept; ++axis) {
        const bool left = product.left.varies_along(axis);
        const bool right = product.right.varies_along(axis);
        (left == right ? product.batch : left ? product.rows : product.columns).push_back(axis);
    }
    if (product.rows.empty() || product.columns.empty()) return std::nullopt;
    product.depth = axis_range(step.kept, step.extents.size());
    return product.rows.back() < product.columns.back() ? product : product.swapped();
}

}  // namespace evokernel::compiler
