#include "core/backend/language/skeleton.h"

#include "core/backend/target.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/base/templates.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

struct SkeletonTensor {
    std::string name;     ///< of its struct in task.h, and of its variable
    std::string pointer;  ///< in `run`
    const TensorSpec* spec = nullptr;

    std::string pointer_type() const {
        return fmt::format("{}task::{}::type*", pointer.starts_with("in") ? "const " : "", name);
    }

    /// As a device's own types have it.
    std::string element_type() const {
        return spec->dtype == DType::Float16    ? "half"
               : spec->dtype == DType::BFloat16 ? "bfloat16_t"
               : spec->dtype == DType::Float32  ? "float"
               : spec->dtype == DType::Bool     ? "uint8_t"
                                                : fmt::format("task::{}::type", name);
    }
};

}  // namespace

std::string skeleton_for(const Problem& problem) {
    std::vector<SkeletonTensor> tensors;
    for (const auto& [side, specs] : {std::pair{"in", &problem.inputs}, std::pair{"out", &problem.outputs}}) {
        for (std::size_t i = 0; const auto& name : identifiers_of(*specs)) {
            tensors.push_back({fmt::format("{}_{}", side, name),
                               fmt::format("{0}[task::{0}_{1}::index]", side, name), &specs->at(i++)});
        }
    }
    if (problem.outputs.empty()) throw InputError("{} has no output to compute", problem.label());
    const auto& result = tensors.at(problem.inputs.size());
    const auto each = [&](std::string_view separator, std::string_view pattern) {
        const auto fill = [&](const SkeletonTensor& tensor) {
            return fmt::format(fmt::runtime(pattern), tensor.name, tensor.pointer, tensor.pointer_type(),
                               tensor.element_type(), format_extents(*tensor.spec));
        };
        return join(mapped(tensors, fill), separator);
    };
    const auto file = paths::resource("skeletons/" + find_target(problem.target).candidate_file() + ".in");
    const auto text = read_file(file);
    return render_template(
        text, file,
        {{"result", result.name},
         {"type", result.element_type()},
         {"count",
          fmt::format("task::{}::count{}", result.name, result.spec->formulas.empty() ? "" : "(sizes)")},
         {"cores", std::to_string(hardware_for(problem).cores)},
         {"names", each(", ", "{0}")},
         {"parameters", each(", ", "{2} {0}")},
         {"pointers", each("\n", "    auto* {0} = static_cast<{2}>({1});  // {4}")},
         {"addresses", each(", ", "GM_ADDR gm_{0}")},
         {"arguments", each(",", "\n        (GM_ADDR){1}")},
         {"tensors",
          each("\n", "    GlobalTensor<{3}> {0};  // {4}\n    {0}.SetGlobalBuffer((__gm__ {3}*)gm_{0});")}},
        "@", "@");
}

}  // namespace evokernel
