#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/base/files.h"

namespace evokernel {

using TemplateValues = std::map<std::string, std::string>;

/// Fills `text`, a Mustache template from `file`, whose tags stand between `open` and `close`. An empty value
/// hides its section. Values go in as they are, and are never read as tags. Throws InputError for a broken
/// template.
std::string render_template(const std::string& text, const fs::path& file, const TemplateValues& values,
                            std::string_view open = "{{", std::string_view close = "}}");

}  // namespace evokernel
