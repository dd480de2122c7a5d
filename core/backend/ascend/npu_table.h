#pragma once

#include "core/backend/accelerator.h"

namespace evokernel {

struct Npu {
    std::string chip;  ///< "910B2"
    std::string health;
    Load load;
};

/// The devices in what `npu-smi info` prints, by id.
std::map<std::string, Npu> read_npu_table(std::string_view text);

}  // namespace evokernel
