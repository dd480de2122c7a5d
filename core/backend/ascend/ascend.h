#pragma once

#include "core/backend/target.h"

// Ascend's NPUs, and their emulator.
namespace evokernel {

Target ascend_emu_target();
Target ascend_target();
Language ascend_language();

}  // namespace evokernel
