#pragma once

#include <toml++/toml.h>

#include "core/base/error.h"
#include "core/base/files.h"

namespace evokernel {

/// Throws InputError, with `file` and the line, if the text is not TOML or is past the limits.
toml::table parse_toml(std::string_view text, const fs::path& file);

inline toml::table read_toml(const fs::path& file) { return parse_toml(read_text_file(file), file); }

}  // namespace evokernel
