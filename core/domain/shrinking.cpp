#include "core/domain/shrinking.h"

namespace evokernel {
namespace {

/// The sizes that stay when the others go back to how they are written.
Sizes chosen_sizes(const Problem& problem, const Sizes& kept) {
    Sizes chosen;
    for (const auto& [name, value] : problem.sizes) {
        const auto written = problem.written_sizes.find(name);
        const bool grew = written != problem.written_sizes.end() && value > written->second;
        if (grew || kept.contains(name) || problem.overrides.contains(name)) chosen[name] = value;
    }
    for (const auto& size : problem.varying) chosen.erase(size.name);
    return chosen;
}

}  // namespace

bool was_shrunk(const Problem& problem, const Sizes& kept) {
    const auto chosen = chosen_sizes(problem, kept);
    return std::ranges::any_of(problem.written_sizes, [&](const auto& written) {
        const auto& [name, value] = written;
        return !chosen.contains(name) && std::ranges::count(problem.varying, name, &VaryingSize::name) == 0 &&
               problem.sizes.contains(name) && problem.sizes.at(name) != value;
    });
}

TaskOptions options_as_written(const Problem& problem, const Sizes& kept) {
    return problem.options_with(chosen_sizes(problem, kept));
}

}  // namespace evokernel
