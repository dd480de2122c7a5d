#include "core/backend/cuda/dialect/operands.h"

#include "core/backend/cuda/dialect/tilings.h"
#include "core/base/mapped.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/operand_types.h"
#include "core/compiler/print/words.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::int64_t kBulkAlignment = 8;  // 16 bytes
constexpr std::size_t kMostPlaneAxes = 3;

Operand::Kind kind_of(const Expr& value) {
    if (value.op() != Op::Load || value.access().counts() || !value.access().lookups.empty())
        return Operand::Kind::Computed;
    if (value.access().bounds.empty()) return Operand::Kind::Plain;
    return value.access().fill == 0 ? Operand::Kind::Padded : Operand::Kind::Computed;
}

Operand operand_of(const Plan& plan, const Stage& reader, Extents extents, const Axes& lines,
                   const Axes& depth) {
    std::vector readers{reader};
    merge_runs(readers, extents, lines);
    merge_runs(readers, extents, depth);
    const auto& access = readers.front().store;
    const auto pitch = [&](const Axes& axes) {
        const auto length = std::max<std::int64_t>(extents[axes.back()].largest(), 1);
        return std::pair(
            std::max(access.strides[axes.back()].magnitude().largest(), divide_up(kSector, length)), -length);
    };
    Operand operand{kind_of(reader.value),      readers.front().value, access, extents, lines, depth,
                    pitch(depth) < pitch(lines)};
    const auto axis = (operand.along_depth ? depth : lines).back();
    if (operand.kind != Operand::Kind::Computed && !access.is_bounded_along(axis))
        operand.width =
            aligned_width(plan, {{access.buffer, access.offset, access.strides}}, axis, extents[axis])
                .value_or(1);
    return operand;
}

std::vector<Factor> factors_of(const std::vector<Operand>& operands) {
    return mapped(operands, [](const Operand& each) {
        return Factor{each.access.buffer, each.kind == Operand::Kind::Computed};
    });
}

}  // namespace

void merge_runs(std::vector<Stage>& stages, Extents& extents, const Axes& axes) {
    for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
        const auto runs = [&](const Stage& stage) {
            return runs_on(stage.accesses(), extents, axes[i], axes[i + 1]);
        };
        if (!std::ranges::all_of(stages, runs)) continue;
        extents[axes[i + 1]] *= extents[axes[i]];
        extents[axes[i]] = 1;
        for (auto& stage : stages)
            stage.change_accesses([&](Access& access) { access.strides[axes[i]] = 0; });
    }
}

std::vector<Operand> operands_of(const Plan& plan, const Nest& nest, const Contraction& product) {
    const auto& extents = nest.stages.front().extents;
    return {operand_of(plan, {.value = product.left_value(), .store = product.left}, extents, product.rows,
                       product.depth),
            operand_of(plan, {.value = product.right_value(), .store = product.right}, extents,
                       product.columns, product.depth)};
}

std::vector<Operand> operands_of(const Plan& plan, const Nest& nest, const Chain& chain) {
    const auto own = nest.rows.size();
    const auto& stream = *nest.stream;
    const auto whole = [&](const Stage& stage, const Expr& value, const Access& access, const Axes& lines) {
        const auto terms = &stage == chain.first ? own : own + 1;
        Stage reader{.value = value, .store = access};
        reader.change_accesses(
            [&](Access& each) { each.offset += -Size(stream.start) * each.strides[terms]; });
        auto extents = stage.extents;
        extents[terms] = stream.extent;
        return operand_of(plan, reader, extents, lines, {own + 1});
    };
    return {whole(*chain.first, chain.front.left_value(), chain.front.left, chain.rows),
            whole(*chain.first, chain.front.right_value(), chain.front.right, {own}),
            whole(*chain.second, chain.back.right_value(), chain.back.right, {own})};
}

Axes planes_of(const Operand& operand, const Axes& batch) {
    auto axes = batch;
    std::erase_if(axes, [&](std::size_t axis) { return operand.access.strides[axis] == 0; });
    return axes;
}

bool is_bulk_matrix(const Plan& plan, const Operand& operand, const Axes& batch, DType type) {
    const auto& access = operand.access;
    auto outer = planes_of(operand, batch);
    const auto near = (operand.along_depth ? operand.depth : operand.lines).back();
    outer.push_back((operand.along_depth ? operand.lines : operand.depth).back());
    return operand.kind == Operand::Kind::Plain && has_sixteen_bit_floats(type) &&
           plan.buffers[access.buffer].dtype == type && outer.size() <= kMostPlaneAxes + 1 &&
           operand.line_count() == operand.extents[operand.lines.back()] &&
           operand.term_count() == operand.extents[operand.depth.back()] &&
           std::ranges::all_of(operand.extents,
                               [](const Size& extent) {
                                   return extent.lower_bound() > 0 && extent.upper_bound() <= INT32_MAX;
                               }) &&
           access.strides[near] == 1 && access.offset.is_multiple_of(kBulkAlignment) &&
           std::ranges::all_of(outer, [&](std::size_t axis) {
               return access.strides[axis].lower_bound() > 0 &&
                      access.strides[axis].is_multiple_of(kBulkAlignment);
           });
}

DType multiplied_in(const Plan& plan, const std::vector<Operand>& operands) {
    return compiler::multiplied_in(plan, factors_of(operands));
}

void narrow_temporaries(Plan& plan, const std::vector<Operand>& operands) {
    compiler::narrow_temporaries(plan, factors_of(operands), multiplied_in(plan, operands));
}

}  // namespace evokernel::compiler::cuda
