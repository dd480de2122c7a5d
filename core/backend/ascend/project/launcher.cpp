#include "core/backend/ascend/project/launcher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/backend/ascend/project/plan_writer.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

class EmulatorWriter final : public PlanWriter {
public:
    using PlanWriter::PlanWriter;

    std::set<KernelChoice> kernels;

private:
    std::string copy(const Json& step) const override {
        return fmt::format("    enqueue_copy({{{}, {}, {}, false}});\n", view(step.at("to")),
                           view(step.at("copy")), step.contains("free"));
    }

    std::string constant(const Json& step) const override {
        const auto& to = step.at("to");
        const bool is_fill = step.at("is_fill");
        return fmt::format("    enqueue_constant({}, evokernel_constants + {}, {});\n", view(to),
                           Count(step.at("constant")), is_fill);
    }

    std::string launch(const Json& step) override {
        const KernelChoice choice{step["launch"], step.at("variant"), step.at("key")};
        kernels.insert(choice);
        std::vector<std::string> tensors;
        for (std::size_t index = 0; const auto& instances : step.at("tensors")) {
            const bool is_list = step.at("are_lists").at(index++);
            tensors.push_back(is_list             ? list(instances)
                              : instances.empty() ? "nullptr"
                                                  : address(instances.at(0)));
        }
        // Kernels are given what follows the system's part, whether or not the host code has allowed for one.
        const Count asked = step.at("workspace_bytes");
        const Count own = asked >= kSystemWorkspaceBytes ? asked - kSystemWorkspaceBytes : asked;
        operator_bytes_ = std::max(operator_bytes_, asked == 0 ? 0 : kSystemWorkspaceBytes + own);
        const Count tiling_bytes = step.at("tiling_bytes");
        return fmt::format(
            "    {}({{{}, {{{}}}, {}, at(workspace, kOperators + {}), {}, evokernel_constants + {}, {}}});\n",
            choice.symbol(), std::uint32_t(step.at("blocks")), join(tensors, ", "),
            asked == 0 ? "nullptr" : "at(workspace, kOperators)", kSystemWorkspaceBytes,
            reserve(tiling_bytes), Count(step.at("tiling")), tiling_bytes);
    }

    /// The table that emu/tensor_lists.h reads.
    std::string list(const Json& instances) {
        std::vector<std::string> words{""};
        for (const auto& tensor : instances) {
            const auto shape = tensor.at("shape").get<std::vector<Count>>();
            words.push_back(fmt::format("{}U", shape.size() + (instances.size() << 32)));
            for (const auto size : shape) words.push_back(std::to_string(size));
        }
        words.front() = std::to_string(sizeof(std::uint64_t) * words.size());
        for (const auto& tensor : instances) words.push_back(fmt::format("uint64_t({})", address(tensor)));
        return fmt::format("enqueue_table<{}>({}, {{{}}})", lists_++,
                           reserve(sizeof(std::uint64_t) * words.size()), join(words, ", "));
    }

    std::string view(const Json& tensor) const {
        const auto type = identifier_from(tensor.at("type").get<std::string>());
        const auto shape = tensor.at("shape").get<std::vector<std::int64_t>>();
        return fmt::format("{{{}, Element::{}, {}, {{{}}}, {{{}}}}}", address(tensor),
                           type == "bool" ? "boolean" : type, shape.size(), fmt::join(shape, ", "),
                           fmt::join(tensor.at("strides").get<std::vector<std::int64_t>>(), ", "));
    }

    int lists_ = 0;
};

}  // namespace

Launcher::Launcher(const Json& plan) {
    EmulatorWriter writer(plan);
    const auto entry_points = writer.entry_points(plan.at("steps"));
    kernels = std::move(writer.kernels);
    source = "#include \"project_launch.h\"\nusing namespace evokernel_emu;\n";
    for (const auto& kernel : kernels)
        source += fmt::format("extern \"C\" void {}(const OperatorCall&);\n", kernel.symbol());
    source += entry_points;
}

}  // namespace evokernel
