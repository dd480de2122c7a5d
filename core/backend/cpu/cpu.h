#pragma once

#include "core/backend/target.h"

// This machine's own processors.
namespace evokernel {

Target cpu_target();
Language cpu_language();

}  // namespace evokernel
