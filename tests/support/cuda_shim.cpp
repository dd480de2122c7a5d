#include "tests/support/cuda_shim.h"

#include "core/backend/language/language.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/target.h"
#include "core/base/paths.h"
#include "core/base/text.h"

namespace evokernel::testing {

compiler::Compiler cuda_compiler_for(const Problem& problem) {
    auto hardware = find_target("cuda").hardware;
    hardware.cores = 2;
    return {problem, hardware, *language_of(find_target("cuda")).dialect};
}

std::string on_cuda_shim(std::string source) {
    const auto folder = fs::canonical(paths::shared("resources")).parent_path() / "tests/support/cuda_shim";
    // The tasks are small, so optimising the kernels would take longer than running them.
    std::string shim = "#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n";
    std::vector parts{"threads.h", "language.h"};
    if (contains(source, "cuda/machine/warps.h")) parts.push_back("warps.h");
    if (contains(source, "cuda/machine/warpgroups.h")) parts.push_back("warpgroups.h");
    for (const auto* part : parts) shim += replace_all(read_text_file(folder / part), "#pragma once", "");
    constexpr std::string_view kMachineHelper = "//// HELPER cuda/machine/";
    for (auto at = source.find(kMachineHelper); at != std::string::npos; at = source.find(kMachineHelper))
        source.erase(at, std::min(source.find("//// HELPER", at + 1), source.rfind("#endif")) - at);
    source = helpers_first(source);
    for (const auto* header : {"cuda_fp16.h", "cuda_bf16.h"})
        source = replace_all(std::move(source), fmt::format("#include <{}>", header), "");
    source = replace_all(replace_all(std::move(source), "<<<", " * shim::Launch("), ">>>", ")");
    source = replace_all(std::move(source), "reinterpret_cast<", "shim::aligned_cast<");
    return shim + "#pragma GCC optimize(\"O0\")\n#line 1\n" + source;
}

}  // namespace evokernel::testing
