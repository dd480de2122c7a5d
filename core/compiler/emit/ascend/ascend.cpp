#include "core/compiler/emit/ascend/kernel.h"
#include "core/compiler/emit/emit.h"
#include "core/compiler/emit/workspace.h"

namespace evokernel::compiler {
namespace {

void write_kernel(Code& code, const Plan& plan, const Nest& nest, const AscendKernel& kernel) {
    std::vector<std::string> parameters;
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        parameters.push_back(fmt::format("GM_ADDR gm_{}", buffer.name));
    }
    for (const auto& size : plan.sizes) parameters.push_back("int64_t " + size.name);
    code.open_function("extern \"C\" __global__ __aicore__ void " + plan.name_of(nest), parameters);
    code.line("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);");
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        if (is_floating(buffer.dtype) && buffer.dtype != DType::Float32)
            throw Unsupported("the built-in generator writes no Ascend C for {}", name_of(buffer.dtype));
        const auto type = element_type(buffer.dtype, "half", "bfloat16_t");
        code.line("GlobalTensor<{}> {};", type, buffer.name);
        code.line("{0}.SetGlobalBuffer((__gm__ {1}*)gm_{0}, {2});", buffer.name, type,
                  buffer.elements.text());
    }
    code.append(kernel.body);
    code.close();
    code.line("");
}

std::string device_pointer(BufferId id, const Buffer& buffer, const WorkspaceLayout& workspace) {
    if (buffer.storage == Storage::Temporary)
        return fmt::format("(uint8_t*)workspace + {}", workspace.offsets.at(id));
    return fmt::format("(uint8_t*){}[{}]", buffer.storage == Storage::Input ? "in" : "out", buffer.position);
}

}  // namespace

std::string emit_ascend(const Plan& plan, const Knobs& knobs, const Hardware& hardware) {
    Arithmetic arithmetic(false);
    arithmetic.need("ascend/scalar.h");
    Code code;
    std::vector<AscendKernel> kernels;
    std::set<BufferId> used;
    for (const auto& nest : plan.nests) {
        arithmetic.restart();
        auto kernel =
            knobs.vectorize != 0 ? vector_kernel(plan, nest, knobs, hardware, arithmetic) : std::nullopt;
        kernels.push_back(kernel ? std::move(*kernel) : scalar_kernel(plan, nest, arithmetic));
        write_kernel(code, plan, nest, kernels.back());
        used.insert(kernels.back().arguments.begin(), kernels.back().arguments.end());
    }
    const WorkspaceLayout workspace(plan, used);
    open_run(code, plan, workspace.shared_bytes, true);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        std::vector<std::string> arguments;
        for (const auto id : kernels[i].arguments)
            arguments.push_back(device_pointer(id, plan.buffers[id], workspace));
        for (const auto& size : plan.sizes) arguments.push_back(size.name);
        code.call(fmt::format("{}<<<{}, nullptr, stream>>>", plan.name_of(plan.nests[i]), kernels[i].blocks),
                  arguments, ";");
    }
    code.close();
    return arithmetic.helpers() + code.text();
}

}  // namespace evokernel::compiler
