#pragma once

#include <string>
#include <string_view>

namespace evokernel {

std::string to_base64(std::string_view bytes);

/// Throws InputError.
std::string from_base64(std::string_view text);

}  // namespace evokernel
