#pragma once

#include "core/backend/target.h"
#include "core/backend/tools.h"

namespace evokernel {

/// Besides the target's. The builds for several keys are linked together, and objcopy cannot make a unique
/// symbol local.
inline const Words kKernelOptions{"-fPIC", "-fno-exceptions", "-fno-rtti", "-fno-gnu-unique", "-w"};

constexpr auto kPrecompiled = "evokernel_precompiled.h";
constexpr auto kEntry = "evokernel_entry.cpp";

/// One of the folders of headers that stand in for CANN's and libtorch's.
fs::path stand_ins(std::string_view folder);

/// Compiles `kEntry` in `folder` with GCC, or with clang if only GCC refuses it.
tl::expected<void, std::string> compile_kernel(const Tools& tools, const Target& target,
                                               const fs::path& folder, const Words& definitions,
                                               const Words& options);

}  // namespace evokernel
