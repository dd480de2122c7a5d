#include "core/backend/cuda/dialect/turning.h"

#include "core/base/text.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::string_view kTurned = "_turned";
constexpr std::int64_t kHalvesInAccess = 8;
constexpr std::int64_t kFewestUses = 256;  // of each element that is copied

/// Whether the position `near` lies in [0, end) wherever the `bounds` hold.
bool stays_within(Access near, const std::vector<Bound>& bounds, const Extents& extents, const Size& end) {
    Size low = 0;
    Size high = 0;
    const auto widen = [&](const Size& pitch, const Size& count) {
        (pitch < 0 ? low : high) += pitch * (count - 1);
    };
    for (const auto& [position, extent] : bounds) {
        const auto moving =
            std::ranges::find_if(position.strides, [](const Size& each) { return each != 0; });
        if (moving == position.strides.end()) continue;
        const auto pitch =
            near.strides[static_cast<std::size_t>(moving - position.strides.begin())] / *moving;
        near.offset += -pitch * position.offset;
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            near.strides[axis] += -pitch * position.strides[axis];
        widen(pitch, extent);
    }
    for (std::size_t axis = 0; axis < extents.size(); ++axis) widen(near.strides[axis], extents[axis]);
    return (near.offset + low).lower_bound() >= 0 && (end - near.offset - high).lower_bound() > 0;
}

/// Takes the buffer for matrices whose rows `axis` counts. This is `load` once each of them is transposed.
std::optional<Access> turned(const Plan& plan, Access load, const Extents& extents, std::size_t axis) {
    const auto row = load.strides[axis];
    const auto matrix = row * extents[axis];
    if (load.is_bounded_along(axis) || row.lower_bound() < 1 ||
        plan.buffers[load.buffer].elements % matrix != 0)
        return std::nullopt;
    Access near{.strides = Extents(extents.size())};
    const auto spread = [&](Size& distance, Size& its_near) {
        if (distance % matrix != 0) distance = (its_near = distance) * extents[axis];
    };
    spread(load.offset, near.offset);
    for (std::size_t each = 0; each < extents.size(); ++each) {
        if (each != axis) spread(load.strides[each], near.strides[each]);
    }
    load.strides[axis] = 1;
    return stays_within(near, load.bounds, extents, row) ? std::optional(load) : std::nullopt;
}

Nest turning_copy(Plan& plan, const Stage& product, const Access& load, std::size_t axis, DType type) {
    const auto source = plan.buffers[load.buffer];
    const auto& row = load.strides[axis];
    const auto& rows = product.extents[axis];
    const Extents extents{source.elements / (row * rows), row, rows};
    Stage copy{.extents = extents,
               .kept = extents.size(),
               .value = Expr(Access{load.buffer, 0, {row * rows, 1, row}}),
               .store = {plan.add_temporary(source.stem() + std::string(kTurned), source.elements, type), 0,
                         dense_strides(extents)}};
    simplify_axes(copy);
    return {copy.extents, {plan.named(copy, product)}};
}

}  // namespace

std::vector<Nest> with_turned_operands(Plan& plan, const Nest& nest, const Contraction& product) {
    const auto operands = operands_of(plan, nest, product);
    const auto type = multiplied_in(plan, operands);
    auto stage = nest.stages.front();
    const auto axis =
        std::ranges::max(product.depth, {}, [&](std::size_t each) { return stage.extents[each]; });
    const auto taps = stage.terms().largest() / std::max<std::int64_t>(stage.extents[axis].largest(), 1);
    const auto is_computed = [](const Operand& operand) { return operand.kind == Operand::Kind::Computed; };
    if (type == DType::Float32 || plan.is_prepared(nest) || std::ranges::any_of(operands, is_computed) ||
        (operands[0].width > 1 && operands[1].width > 1) ||
        !stage.extents[axis].is_multiple_of(kHalvesInAccess) ||
        taps * std::min(operands[0].line_count(), operands[1].line_count()).largest() < kFewestUses)
        return {};

    std::vector loads{product.left, product.right};
    const auto can_turn = [&](const Access& load) {
        return load.strides[axis] == 1 || turned(plan, load, stage.extents, axis);
    };
    if (!std::ranges::all_of(loads, can_turn)) return {};
    std::vector<Nest> nests;
    for (auto& load : loads) {
        if (load.strides[axis] == 1) continue;
        nests.push_back(turning_copy(plan, stage, load, axis, type));
        load = turned(plan, load, stage.extents, axis).value();
        load.buffer = nests.back().stages.front().store.buffer;
    }
    if (nests.empty()) return {};
    stage.value = Expr(loads[0]) * Expr(loads[1]);
    auto order = axis_range(0, stage.extents.size());
    std::erase(order, axis);
    order.push_back(axis);
    arrange_axes(stage, order);
    nests.push_back(nest);
    nests.back().stages.front() = std::move(stage);
    return nests;
}

bool reads_turned_operand(const Plan& plan, const Contraction& product) {
    return contains(plan.buffers[product.left.buffer].name, kTurned) ||
           contains(plan.buffers[product.right.buffer].name, kTurned);
}

}  // namespace evokernel::compiler::cuda
