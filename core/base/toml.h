#pragma once

#include <toml++/toml.h>

#include "core/base/error.h"
#include "core/base/files.h"

namespace evokernel {

/// Throws InputError with the file and the line.
inline toml::table read_toml(const fs::path& file) try {
    return toml::parse(read_text_file(file), file.string());
} catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file.string(), error.source().begin.line, error.description());
}

}  // namespace evokernel
