#pragma once

#include <string_view>

#include "core/backend/ascend/emulator/chip.h"
#include "core/domain/hardware.h"

namespace evokernel {

using evokernel_emu::Chip;

/// Reads resources/chips/NAME.toml. Case and a leading "Ascend" do not matter, and no name means the 910B2.
/// Throws InputError if there is no such chip, or its file is unsound.
Chip find_chip(std::string_view name);

std::string folded_chip_name(std::string_view name);

Hardware hardware_of(const Chip& chip);

/// As an operator's definition names it in AddConfig.
std::string family_of(const Hardware& hardware);

/// The usual costs, but for those that its description has.
evokernel_emu::CoreCosts costs_of(const Hardware& hardware);

}  // namespace evokernel
