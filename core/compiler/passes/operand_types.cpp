#include "core/compiler/passes/operand_types.h"

namespace evokernel::compiler {

DType multiplied_in(const Plan& plan, std::span<const Factor> factors) {
    std::set<DType> types;
    for (const auto& factor : factors) {
        const auto& own = plan.buffers[factor.buffer];
        if (own.storage < Storage::Temporary && !factor.is_computed) {
            types.insert(own.dtype);
            continue;
        }
        for (const auto& buffer : plan.buffers) {
            if (buffer.storage == Storage::Input && is_floating(buffer.dtype) && buffer.elements != 1)
                types.insert(buffer.dtype);
        }
    }
    return types.size() == 1 && has_sixteen_bit_floats(*types.begin()) ? *types.begin() : DType::Float32;
}

bool are_bytes(const Plan& plan, std::span<const Factor> factors) {
    return std::ranges::all_of(factors, [&](const Factor& factor) {
        const auto& buffer = plan.buffers[factor.buffer];
        return !factor.is_computed && (buffer.dtype == DType::Int8 || buffer.holds_bytes);
    });
}

void narrow_temporaries(Plan& plan, std::span<const Factor> factors, DType type) {
    for (const auto& factor : factors) {
        const auto id = factor.buffer;
        auto& buffer = plan.buffers[id];
        if (type == DType::Float32 || buffer.storage < Storage::Temporary || buffer.dtype != DType::Float32 ||
            buffer.overwrites)
            continue;
        const auto would_notice = [&](const Stage& stage) {
            if (stage.writes(id)) return stage.kind != StageKind::Plain || !stage.store.lookups.empty();
            return stage.reads(id) && !as_contraction(stage);
        };
        if (std::ranges::none_of(
                plan.nests, [&](const Nest& nest) { return std::ranges::any_of(nest.stages, would_notice); }))
            buffer.dtype = type;
    }
}

}  // namespace evokernel::compiler
