#pragma once

#include <string>

#include "core/domain/source.h"

namespace evokernel {

/// How the candidate `changed` breaks the layout of the project `original` or its operators' signatures, in
/// words for a model; empty if it keeps them. It may add files beside the others, and types.
std::string departure_from(const Source& original, const Source& changed);

}  // namespace evokernel
