#include "core/compiler/ir/scatter.h"

namespace evokernel::compiler {

std::optional<Expr> addend_of(const Step& step) {
    if (step.kind != StepKind::Scatter || step.value.op() != Op::Add) return std::nullopt;
    const auto& old = step.value.operands().front();
    const auto& addend = step.value.operands().back();
    if (old.op() != Op::Load || old.access() != step.store || addend.reads(step.store.buffer))
        return std::nullopt;
    return addend;
}

}  // namespace evokernel::compiler
