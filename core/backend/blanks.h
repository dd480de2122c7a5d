#pragma once

#include <map>
#include <string>

namespace evokernel {

using Blanks = std::map<std::string, std::string>;

/// The template resources/export/NAME.in, with each `@blank@` filled. Values are not searched for blanks.
/// Mustache would not do, since C++ is full of double braces.
std::string fill_blanks(const std::string& name, const Blanks& blanks);

}  // namespace evokernel
