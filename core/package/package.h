#pragma once

#include "core/package/exported_kernel.h"

namespace evokernel {

/// Where the runtime finds what it learned of the original model.
constexpr auto kStudyFile = "study.json";

/// A kernel's source and its task.h.
ExportFiles kernel_files(const ExportedKernel& kernel);

/// All that `ModelNew` runs on, except the study: kernel.json, the kernels, the runtime and the original
/// model. Its tensors are on `device_type`.
ExportFiles package_files(const ExportedKernel& kernel, const std::string& device_type, bool falls_back);

}  // namespace evokernel
