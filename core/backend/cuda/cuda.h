#pragma once

#include "core/backend/target.h"

// NVIDIA's GPUs.
namespace evokernel {

Target cuda_target();
Language cuda_language();

}  // namespace evokernel
