#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/task/oracle.h"

namespace evokernel {
namespace {

Json describe_tensors(const std::vector<TensorSpec>& tensors) {
    auto list = Json::array();
    for (const auto& tensor : tensors)
        list.push_back({{"name", tensor.name}, {"dtype", name_of(tensor.dtype)}, {"shape", tensor.shape}});
    return list;
}

/// The graph's values have their names only if it is exported just as it was.
Json varying_axes(const Problem& problem) {
    auto inputs = Json::array();
    for (const auto& tensor : problem.inputs) {
        auto& axes = inputs.emplace_back(Json::array());
        for (std::size_t axis = 0; axis < tensor.formulas.size(); ++axis) {
            if (tensor.formulas[axis].find_first_not_of("0123456789") != std::string::npos)
                axes.push_back(axis);
        }
    }
    return problem.varying.empty() ? Json::array() : inputs;
}

std::vector<std::string> value_names(const Problem& problem) {
    std::vector<std::string> names;
    if (!problem.graph) return names;
    for (const auto& node : problem.graph->nodes) {
        for (const auto& result : node.results) names.push_back(result.name);
    }
    return names;
}

}  // namespace

std::optional<Expectation> Intermediates::of(std::size_t place) const {
    const auto found = std::ranges::find(places, place);
    if (found == places.end()) return std::nullopt;
    return values.value().all().front().outputs.at(static_cast<std::size_t>(found - places.begin()));
}

Intermediates Oracle::intermediates(const Problem& problem, const Trial& trial,
                                    const std::vector<TensorSpec>& wanted) try {
    const TemporaryFolder folder(paths::scratch());
    std::vector<fs::path> files;
    for (const auto input : trial.inputs) {
        files.push_back(folder.path() / fmt::format("input{}", files.size()));
        write_file(files.back(), {reinterpret_cast<const char*>(input.data()), input.size()});
    }
    auto child = bridge_.open(problem,
                              {{"action", "intermediates"},
                               {"inputs", describe_tensors(trial.call->inputs)},
                               {"is_edge", trial.is_edge},
                               {"varying_axes", varying_axes(problem)},
                               {"names", value_names(problem)},
                               {"wanted", describe_tensors(wanted)}},
                              files);
    const auto manifest = child.receive();
    child.finish();
    Intermediates found{.places = manifest.at("places")};
    Problem shapes;
    for (const auto place : found.places) shapes.outputs.push_back(wanted.at(place));
    found.values.emplace(shapes, child.folder(), manifest);  // the mappings outlive their files
    return found;
} catch (const InputError&) {
    return {};
}

}  // namespace evokernel
