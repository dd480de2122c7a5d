#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/backend/ascend/callable_kernels.h"
#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/format/planning.h"
#include "core/backend/ascend/format/recording.h"
#include "core/backend/ascend/halves.h"
#include "core/backend/ascend/project/names.h"
#include "core/backend/language/blanks.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/task_header.h"
#include "core/backend/tools.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/domain/json.h"

namespace evokernel {
namespace {

constexpr auto kScratch = "out_scratch_memory";

const TypeNames& names_for(DType type) { return type_names(name_of(type)); }

/// "LinearGeluCustom". Words that msopgen's snake case would not give back are left out.
std::string operator_type(const Problem& problem) {
    const auto name = lower_case(identifier_from(problem.task.name));
    std::string type;
    for (const auto word : split(name, '_')) {
        if (word.size() > 1 && word[0] >= 'a')
            type.append(1, static_cast<char>(word[0] - 'a' + 'A')).append(word.substr(1));
    }
    const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    if (type.empty() || !std::ranges::all_of(problem.task.name, is_ascii)) {
        // Letters that stand for what the name has lost, so that two such operators can be installed.
        type += "Fused";
        for (int shift = 0; shift < 24; shift += 4)
            type += static_cast<char>('a' + (stable_hash(problem.task.name) >> shift) % 16);
    }
    return type + "Custom";
}

/// Under names that are identifiers, and that differ in upper case too.
std::vector<TensorSpec> renamed(std::vector<TensorSpec> tensors, const std::string& prefix) {
    for (auto& tensor : tensors) tensor.name = prefix + lower_case(tensor.name);
    const auto names = identifiers_of(tensors);
    for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i].name = names[i];
    return tensors;
}

template <class Items, class Describe>
std::string listed(const Items& items, Describe describe, std::string_view separator = ", ") {
    std::vector<std::string> parts;
    parts.reserve(items.size());
    for (const auto& item : items) parts.push_back(describe(item));
    return join(parts, separator);
}

std::string braced(const TensorSpec& tensor) { return fmt::format("{{{}}}", fmt::join(tensor.shape, ", ")); }

std::string call_of(const RecordedLaunch& launch) {
    constexpr auto kLine = "\n            ";
    std::string text;
    auto arguments = launch.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!arguments[i].ends_with(';')) continue;
        const auto name = fmt::format("argument{}", i);
        const auto statements = replace_all(std::exchange(arguments[i], name), "argument", name);
        text += kLine + replace_all(statements, std::string(1, kStatementBreak), kLine);
    }
    constexpr std::size_t kLongestList = 200;
    const auto separator = join(arguments, ", ").size() > kLongestList ? fmt::format(",{}    ", kLine) : ", ";
    return fmt::format("{}{}{}({});", text, kLine, launch.kernel, join(arguments, separator));
}

class Conversion {
public:
    Conversion(const Tools& tools, const Problem& problem, const std::string& source)
        : problem_(problem),
          device_(source),
          inputs_(renamed(problem.inputs, "in_")),
          outputs_(renamed(problem.outputs, "out_")) {
        std::vector<std::string> names;
        for (const auto& tensor : tensors()) names.push_back(tensor.name);
        names.emplace_back(kScratch);
        if (!problem.varying.empty()) planner_ = plan_launches(tools, problem, source);
        auto recording = planner_ ? planner_->sites : record_launches(tools, problem, source, names);
        // An operator's own workspace does not last from one step to the next.
        if (recording.workspace_bytes > 0)
            outputs_.push_back({kScratch, DType::UInt8, {recording.workspace_bytes}});
        launches_ = std::move(recording.launches);
        for (auto& launch : launches_) {
            if (recording.workspace_bytes == 0) std::ranges::replace(launch.arguments, kScratch, "nullptr");
            if (!launch.kernel.empty() && std::ranges::count(kinds_, kind_of(launch)) == 0)
                kinds_.push_back(kind_of(launch));
        }
    }

    ProjectFiles files() const {
        ProjectFiles files{
            {stem_ + ".json", description()},        {"op_host/" + stem_ + "_tiling.h", tiling_header()},
            {"op_host/" + stem_ + ".cpp", host()},   {"op_kernel/" + stem_ + ".cpp", kernel()},
            {"CppExtension/csrc/op.cpp", binding()}, {"model_new.py", model()}};
        // The operator and the binding are built apart, so each has a copy.
        for (const std::string folder : {"op_host/", "CppExtension/csrc/"}) {
            if (planner_) files[folder + stem_ + "_plan.h"] = planner_->header;
        }
        return files;
    }

private:
    std::string fill(const std::string& name, Blanks blanks) const {
        blanks.insert({{"type", type_}, {"stem", stem_}});
        return fill_blanks("project/" + name, blanks);
    }

    std::vector<TensorSpec> tensors() const {
        auto all = inputs_;
        all.insert(all.end(), outputs_.begin(), outputs_.end());
        return all;
    }

    std::string kind_of(const RecordedLaunch& launch) const {
        const auto qualified = launch.kernel.substr(0, launch.kernel.find('<'));
        const auto found =
            device_.kernel_types.find(std::string(trim(qualified.substr(qualified.rfind(':') + 1))));
        if (found == device_.kernel_types.end())
            throw InputError("`{}` is launched, but is not written out as a __global__ function",
                             launch.kernel);
        return found->second;
    }

    /// The device's tools build the kernel once for each key, and each build has one type.
    std::ptrdiff_t key_of(const RecordedLaunch& launch) const {
        if (launch.kernel.empty()) return 0;
        return std::ranges::find(kinds_, kind_of(launch)) - kinds_.begin() + 1;
    }

    std::string description() const {
        const auto described = [](const std::vector<TensorSpec>& side) {
            auto list = Json::array();
            for (const auto& tensor : side) {
                list.push_back({{"name", tensor.name},
                                {"param_type", "required"},
                                {"format", Json::array({"ND"})},
                                {"type", Json::array({names_for(tensor.dtype).description})}});
            }
            return list;
        };
        const Json step{
            {"name", "step"}, {"param_type", "optional"}, {"type", "int"}, {"default_value", "0"}};
        const Json whole{{"op", type_},
                         {"language", "cpp"},
                         {"input_desc", described(inputs_)},
                         {"output_desc", described(outputs_)},
                         {"attr", Json::array({step})}};
        return dump(Json::array({whole}), 2) + "\n";
    }

    std::string tiling_header() const {
        const auto fields = planner_ ? planner_->fields : "";
        return fill("tiling.h",
                    {{"includes", contains(fields, "_STRUCT") ? "#include \"tiling/tiling_api.h\"\n" : ""},
                     {"fields", fields}});
    }

    std::string host() const {
        std::string definitions;
        for (const auto* side : {&inputs_, &outputs_}) {
            for (const auto& tensor : *side) {
                definitions += fmt::format(
                    "        "
                    "this->{}(\"{}\").ParamType(REQUIRED).DataType({{ge::{}}}).Format({{ge::FORMAT_ND}});\n",
                    side == &inputs_ ? "Input" : "Output", tensor.name, names_for(tensor.dtype).graph);
            }
        }
        const bool uses_library =
            contains(device_.source, "REGIST_MATMUL_OBJ") || contains(device_.source, "SyncAll");
        const std::string system_workspace =
            uses_library
                ? "platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize()"
                : "0";
        const auto type = [](const auto& tensor) {
            return fmt::format("ge::{}", names_for(tensor.dtype).graph);
        };
        return fill("host.cpp", {{"includes", planner_ ? fmt::format("#include \"{}_plan.h\"\n", stem_) : ""},
                                 {"functions", planner_ ? planned_tiling(system_workspace)
                                                        : fixed_tiling(system_workspace)},
                                 {"definitions", definitions},
                                 {"output_types", listed(outputs_, type)}});
    }

    std::string fixed_tiling(const std::string& system_workspace) const {
        return fill(
            "fixed/functions.cpp",
            {{"input_elements",
              listed(inputs_,
                     [](const auto& tensor) { return std::to_string(element_count(tensor.shape)); })},
             {"output_shapes",
              listed(outputs_, [](const auto& tensor) { return "std::vector<int64_t>" + braced(tensor); })},
             {"steps", listed(launches_,
                              [&](const RecordedLaunch& launch) {
                                  return fmt::format("{{{}, {}}}", launch.blocks, key_of(launch));
                              })},
             {"system_workspace", system_workspace}});
    }

    std::string planned_tiling(const std::string& system_workspace) const {
        return fill(
            "varying/functions.cpp",
            {{"keys", listed(launches_, [&](const auto& site) { return std::to_string(key_of(site)); })},
             {"copiers", planner_->copiers},
             {"copies", planner_->copies},
             {"system_workspace", system_workspace}});
    }

    std::string kernel() const {
        // The emulator meets the default before a key's own type, and stops a core that it leaves out.
        const std::string widest =
            may_have_cube_half(device_.source) ? "KERNEL_TYPE_MIX_AIC_1_2" : "KERNEL_TYPE_AIV_ONLY";
        auto kinds =
            fmt::format("    KERNEL_TASK_TYPE_DEFAULT({});\n", kinds_.size() == 1 ? kinds_[0] : widest);
        std::string branches;
        for (std::ptrdiff_t key = 1; key <= std::ssize(kinds_); ++key) {
            if (kinds_.size() > 1)
                kinds += fmt::format("    KERNEL_TASK_TYPE({}, {});\n", key,
                                     kinds_[static_cast<std::size_t>(key - 1)]);
            branches += fmt::format("    {}if (TILING_KEY_IS({})) {{\n", key == 1 ? "" : "} else ", key);
            for (std::size_t step = 0; step < launches_.size(); ++step) {
                if (key_of(launches_[step]) == key)
                    branches += fmt::format("        if (tiling_data.step == {}) {{{}\n        }}\n", step,
                                            call_of(launches_[step]));
            }
        }
        // A six-string file has no room for a header of the kernel's.
        const auto header = replace_all(task_header(problem_), "#pragma once\n\n", "");
        return fill("kernel.cpp",
                    {{"device_code", replace_all(replace_all(device_.source, "#include <task.h>", header),
                                                 "#include \"task.h\"", header)},
                     {"helpers", planner_                         ? fill("varying/arguments.cpp", {})
                                 : contains(branches, "Recorded") ? fill("fixed/arguments.cpp", {})
                                                                  : ""},
                     {"parameters",
                      listed(
                          tensors(), [](const auto& tensor) { return "GM_ADDR " + tensor.name + ", "; }, "")},
                     {"kernel_types", kinds},
                     {"branches", (planner_ ? tensor_table() : "") + branches + "    }\n"}});
    }

    /// In the order in which a plan numbers them. The workspace has a number even if there is none.
    std::string tensor_table() const {
        return fmt::format("    GM_ADDR tensors[] = {{{}{}}};\n",
                           listed(tensors(), [](const auto& tensor) { return tensor.name; }),
                           outputs_.size() > problem_.outputs.size() ? "" : ", nullptr");
    }

    std::string binding() const {
        const auto name = [](const TensorSpec& tensor) { return tensor.name; };
        const auto allocation = [&](const TensorSpec& tensor) {
            if (tensor.role == TensorRole::ChangedBuffer) {
                const auto input = problem_.input_under(problem_.outputs.at(&tensor - outputs_.data()));
                return fmt::format("    at::Tensor {} = {};\n", tensor.name, inputs_.at(*input).name);
            }
            const auto shape = planner_ ? fmt::format("plan.output_shapes[{}]", &tensor - outputs_.data())
                                        : "std::vector<int64_t>" + braced(tensor);
            return fmt::format("    at::Tensor {} = at::empty({}, {}.options().dtype(at::{}));\n",
                               tensor.name, shape, inputs_.front().name, names_for(tensor.dtype).binding);
        };
        const std::vector results(outputs_.begin(), outputs_.begin() + std::ssize(problem_.outputs));
        return fill(
            planner_ ? "varying/binding.cpp" : "fixed/binding.cpp",
            {{"parameters",
              listed(inputs_, [](const auto& tensor) { return "const at::Tensor& " + tensor.name; })},
             {"allocations", listed(outputs_, allocation, "")},
             {"steps", std::to_string(launches_.size())},
             {"shapes", listed(inputs_, [](const auto& tensor) { return tensor.name + ".sizes().vec()"; })},
             {"arguments", listed(inputs_, name) + ", step, " + listed(outputs_, name)},
             {"results", listed(results, name)}});
    }

    std::string model() const {
        auto weights = Json::array();
        for (const auto& tensor : problem_.inputs) {
            if (tensor.role == TensorRole::Weight) weights.push_back(tensor.name);
        }
        std::string changes;
        for (std::size_t i = 0; i < problem_.outputs.size(); ++i) {
            if (const auto input = problem_.input_under(problem_.outputs[i])) {
                changes += fmt::format(
                    "        if not tensors[{0}].is_contiguous():\n            "
                    "tensors[{0}].copy_(results[{1}])\n",
                    *input, i);
            }
            if (problem_.outputs[i].role != TensorRole::ChangedArgument) continue;
            const auto argument =
                std::ranges::find(problem_.inputs, problem_.outputs[i].name, &TensorSpec::name);
            changes += fmt::format("        tensors[{}].copy_(results[{}])\n",
                                   argument - problem_.inputs.begin(), i);
        }
        const auto shapes = listed(inputs_, [](const auto& tensor) { return format_shape(tensor.shape); });
        return fill("model.py", {{"task", problem_.runnable.text},
                                 {"weights", dump(weights)},
                                 {"check", planner_ ? "" : fill("fixed/check.py", {{"shapes", shapes}})},
                                 {"changes", changes},
                                 {"result_form", problem_.result_form}});
    }

    const Problem& problem_;
    CallableKernels device_;
    std::vector<TensorSpec> inputs_;
    std::vector<TensorSpec> outputs_;
    std::string type_ = operator_type(problem_);
    std::string stem_ = snake_case(type_);
    std::optional<LaunchPlanner> planner_;  ///< if sizes vary
    std::vector<RecordedLaunch> launches_;
    std::vector<std::string> kinds_;  ///< the kernel type of each tiling key, from 1
};

}  // namespace

ProjectFiles project_from_native(const Tools& tools, const Problem& problem, const std::string& source) {
    if (problem.inputs.empty())
        throw InputError("an operator project needs an input, and this task has none");
    return Conversion(tools, problem, helpers_first(source)).files();
}

}  // namespace evokernel
