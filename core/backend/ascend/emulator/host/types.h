#pragma once

#include <string_view>

#include "graph/types.h"

namespace evokernel_host {

/// Types go by PyTorch's names outside the host library.
const char* torch_name(ge::DataType type);
ge::DataType type_named(std::string_view name);

}  // namespace evokernel_host
