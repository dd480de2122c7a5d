#include "core/compiler/loops/tiling.h"

namespace evokernel::compiler {

bool drifts(const Stage& stage, const Size& additions) {
    // So many equal terms leave a float32 sum about five parts in a million off.
    constexpr std::int64_t kLongestPlainSum = 512;
    return !stage.is_map() && stage.kind != StageKind::Scatter && stage.reduction == Reduction::Sum &&
           is_floating(stage.value.type()) && additions > kLongestPlainSum;
}

Tiling by_elements(const Nest& nest, const std::string& reason) {
    Tiling tiling;
    for (const auto& stage : nest.stages)
        tiling.stages.push_back({!nest.has_own_axes(stage), drifts(stage, stage.terms())});
    for (const auto* word : {"vectorise", "tile", "split", "unroll", "keep", "pipeline"})
        tiling.reasons[word] = reason;
    return tiling;
}

}  // namespace evokernel::compiler
