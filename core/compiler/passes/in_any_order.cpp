#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {

std::optional<Nest> in_any_order(const Plan& plan, const Nest& nest) {
    auto stage = nest.stages.front();
    const auto addend = addend_of(stage);
    if (!addend || stage.is_exact() || stage.store.lookups.empty() || plan.is_prepared(nest) ||
        plan.buffers[stage.store.buffer].dtype != DType::Float32)
        return std::nullopt;
    stage.kind = StageKind::Plain;
    stage.kept = stage.extents.size();
    stage.value = *addend;
    return Nest{stage.extents, {stage}};
}

}  // namespace evokernel::compiler
