#include "core/task/trials.h"

#include <nlohmann/json.hpp>

#include "core/domain/varying.h"

namespace evokernel {
namespace {

constexpr std::size_t kAlignment = 64;

/// Takes the next tensor off the front of a file's bytes.
Bytes take(Bytes& file, const TensorSpec& tensor, const fs::path& folder) {
    const auto size = static_cast<std::size_t>(tensor.bytes());
    const auto padded = (size + kAlignment - 1) / kAlignment * kAlignment;
    if (file.size() < padded) {
        throw EnvironmentError("the references in {} are damaged; delete that folder", folder.string());
    }
    return std::exchange(file, file.subspan(padded)).first(size);
}

/// The formulas were learned at a sample of the sizes.
void require_shapes(const Problem& call, const Json& shapes) {
    auto shape = shapes.begin();
    for (const auto* tensors : {&call.inputs, &call.outputs}) {
        for (const auto& tensor : *tensors) {
            if (shape != shapes.end() && shape->get<Shape>() == tensor.shape) {
                ++shape;
                continue;
            }
            throw InputError(
                "{}.py: its sizes cannot vary: at {}, the shape of `{}` is not {}, as it is elsewhere",
                call.task.name, format_sizes(call_sizes(call)), tensor.name, format_extents(tensor));
        }
    }
}

}  // namespace

Trials::Trials(const Problem& problem, const fs::path& folder, const Json& manifest)
    : call_(std::make_shared<Problem>(problem)) {
    if (!problem.varying.empty()) require_shapes(problem, manifest.at("shapes"));
    for (const auto& entry : manifest.at("trials")) {
        const auto open = [&](std::string_view ending) -> Bytes {
            return files_
                .emplace_back(Mapping::of_file(folder / fmt::format("{}.{}", trials_.size(), ending)))
                .bytes();
        };
        Trial trial{.name = entry.at("name"),
                    .typical = entry.at("typical"),
                    .is_edge = entry.at("edge"),
                    .call = call_};
        auto inputs = open("in");
        for (const auto& tensor : problem.inputs) trial.inputs.push_back(take(inputs, tensor, folder));
        auto outputs = open("out");
        for (auto tensor : problem.outputs) {
            if (tensor.dtype == DType::Float16 || tensor.dtype == DType::BFloat16)
                tensor.dtype = DType::Float32;
            const auto& limits = entry.at("outputs").at(trial.outputs.size());
            Expectation expected{.value = take(outputs, tensor, folder),
                                 .relative = limits.at("relative"),
                                 .absolute = limits.at("absolute"),
                                 .nan_passes = limits.at("nan_passes")};
            if (limits.at("banded")) {
                expected.low = take(outputs, tensor, folder);
                expected.high = take(outputs, tensor, folder);
            }
            if (limits.at("open"))
                expected.open = take(outputs, {.dtype = DType::Bool, .shape = tensor.shape}, folder);
            if (const auto shape = limits.at("tie_groups").get<Shape>(); !shape.empty()) {
                expected.tie_groups = take(outputs, {.dtype = DType::Int32, .shape = shape}, folder);
                expected.rows = shape.front();
            }
            if (limits.at("any_order")) expected.rows = element_count(tensor.shape) / tensor.shape.back();
            trial.outputs.push_back(expected);
        }
        trials_.push_back(std::move(trial));
    }
}

void Trials::set_tolerance(double tolerance) {
    for (auto& trial : trials_) {
        for (auto& output : trial.outputs) {
            if (output.relative > 0) output.relative = output.absolute = tolerance;
        }
    }
}

}  // namespace evokernel
