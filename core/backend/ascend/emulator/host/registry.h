#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

#include "graph/types.h"

// What a project's host code has registered as it was loaded.
namespace evokernel_host {

/// Each operator's inputs, outputs, attributes and sets of types. Throws where the real tools would refuse
/// one.
nlohmann::json describe_operators();

/// The tiling structures by the operator, or operator and key, that each is registered for.
nlohmann::json describe_tilings();

/// The instances of a kernel's template that are selected: the key and the arguments of each.
nlohmann::json describe_templates();

/// Types go by PyTorch's names outside the host library.
const char* torch_name(ge::DataType type);
ge::DataType type_named(std::string_view name);

}  // namespace evokernel_host
