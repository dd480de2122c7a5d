#pragma once

#include "core/backend/ascend/ascend.h"
#include "core/backend/cpu/cpu.h"
#include "core/backend/cuda/cuda.h"

// The list of backends. The two halves are linked apart, since a host's worker needs only the first.
namespace evokernel {

inline constexpr std::array kTargets{ascend_emu_target, cpu_target, ascend_target, cuda_target};
inline constexpr std::array kLanguages{ascend_language, cpu_language, cuda_language};

}  // namespace evokernel
