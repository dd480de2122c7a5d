#pragma once

#include "core/backend/ascend/emulator/library/matrices.h"

/// The modelled time of a Matmul. docs/emulator.md says which figures are published and which fitted.
namespace evokernel_emu::library {

/// For computing `part` of the core's share of C, and for storing it as `c_type`.
void charge_product(const Operation& operation, const MatmulState& state, const Rectangle& part);
void charge_store(const Operation& operation, const Rectangle& part, Type c_type, bool is_own_call);

}  // namespace evokernel_emu::library
