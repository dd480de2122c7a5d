#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kSmallestPart = 1024;
constexpr std::int64_t kPartsPerCore = 4;

/// The count of equal parts that loads the cores most evenly; 1 if splitting would not help.
std::int64_t choose_parts(const Step& step, int cores) {
    const auto share_of_busiest = [&](std::int64_t parts) {
        return static_cast<double>(divide_up(step.results().largest() * parts, cores)) /
               static_cast<double>(parts);
    };
    const auto most = std::min(cores * kPartsPerCore, step.terms().largest() / kSmallestPart);
    std::int64_t best = 1;
    for (std::int64_t parts = 2; parts <= most; ++parts) {
        if (step.extents[step.kept] % parts == 0 && share_of_busiest(parts) < share_of_busiest(best))
            best = parts;
    }
    return best;
}

}  // namespace

void split_reductions(Program& program, int cores) {
    for (auto& step : std::exchange(program.steps, {})) {
        const auto parts = step.reduces() && step.results() < cores ? choose_parts(step, cores) : 1;
        if (parts > 1) {
            auto partial = step;
            split_axis(partial, partial.kept, step.extents[step.kept] / parts);
            ++partial.kept;
            step.extents.resize(partial.kept);
            step.extents.back() = parts;
            step.store.strides.resize(partial.kept);

            const auto type = step.value.type();
            const Access partials{program.add_temporary("partial", partial.results(), type),
                                  0,
                                  dense_strides(step.extents),
                                  {},
                                  type};
            step.value = Expr(partials);
            partial.store = partials;
            partial.store.strides.resize(partial.extents.size());
            simplify_axes(partial);
            program.steps.push_back(std::move(partial));
        }
        program.steps.push_back(std::move(step));
    }
}

}  // namespace evokernel::compiler
