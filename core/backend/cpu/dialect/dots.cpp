#include "core/backend/cpu/dialect/dots.h"

#include "core/compiler/passes/operand_types.h"

namespace evokernel::compiler::cpu {
namespace {

bool has_whole_lanes(const Stage& stage, const Contraction& product, DType type) {
    const auto axis = product.depth.front();
    const auto& stride = product.left.strides[axis];
    const bool suits_bytes = stride == 1 && product.depth.size() == 1;
    return !product.computed_left && !product.computed_right &&
           stage.extents[axis].is_multiple_of(terms_in_lane(type)) && stride.is_fixed() &&
           (type == DType::BFloat16 || suits_bytes);
}

}  // namespace

std::int64_t terms_in_lane(DType type) { return type == DType::BFloat16 ? 2 : type == DType::Int8 ? 4 : 1; }

std::string_view why_not_in_dots(const Site& site, const Contraction& product) {
    const auto type = site.plan.buffers[product.left.buffer].dtype;
    if (terms_in_lane(type) == 1 || site.plan.buffers[product.right.buffer].dtype != type)
        return "`dots` needs both operands in bfloat16, or both in int8";
    return has_whole_lanes(site.nest.stages.front(), product, type)
               ? ""
               : "`dots` needs operands that lie in memory, with a depth that fills whole lanes";
}

void narrow_for_dots(Plan& plan, const Nest& nest, const Tiling& asked) {
    const auto& stage = nest.stages.front();
    const auto product = asked.uses_dots ? as_contraction(stage) : std::nullopt;
    if (!product) return;
    const std::array factors{Factor{product->left.buffer}, Factor{product->right.buffer}};
    const auto type = are_bytes(plan, factors) ? DType::Int8 : multiplied_in(plan, factors);
    if (terms_in_lane(type) == 1 || !has_whole_lanes(stage, *product, type)) return;
    auto& left = plan.buffers[product->left.buffer].dtype;
    auto& right = plan.buffers[product->right.buffer].dtype;
    const std::pair before(left, right);
    narrow_temporaries(plan, factors, type);
    if (left != right) std::tie(left, right) = before;
}

}  // namespace evokernel::compiler::cpu
