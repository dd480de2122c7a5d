#include "core/generate/generator.h"

#include "core/backend/language/language.h"
#include "core/backend/target.h"

namespace evokernel {
namespace {

std::vector<std::string> traits_of(const Problem& problem) {
    try {
        return compiler_for(problem, find_target(problem.target).hardware).traits();
    } catch (const compiler::Unsupported&) {
        return {};
    }
}

}  // namespace

std::vector<std::string> tags_of(const Problem& problem) {
    auto tags = traits_of(problem);
    if (problem.graph) std::ranges::copy(problem.graph->operators(), std::back_inserter(tags));
    for (const auto type : {DType::Float16, DType::BFloat16}) {
        if (std::ranges::count(problem.inputs, type, &TensorSpec::dtype) > 0)
            tags.emplace_back(name_of(type));
    }
    return tags;
}

}  // namespace evokernel
