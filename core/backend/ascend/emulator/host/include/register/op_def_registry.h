#pragma once

// The host side of Ascend C for CANN 8.5, written from the public API reference. The signatures are the real
// ones.

#include "register/op_def.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {}

namespace evokernel_host {
bool register_operator(const ops::OpDef& definition);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define OP_ADD(opType, ...) \
    static const bool opType##_added = ::evokernel_host::register_operator(opType(#opType))
