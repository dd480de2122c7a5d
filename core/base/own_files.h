#pragma once

#include "core/base/files.h"

// Files that a command writes where the user says, and so must never take the place of the user's own work.
namespace evokernel {

/// What stands for a file's content in a record of what was written.
std::string fingerprint_of(std::string_view bytes);

/// Whether writing `bytes` to `file` loses nothing: it is missing or empty, holds them already, or is as we
/// wrote it. That is known from `recorded`, its fingerprint at the time, or from `write_own_file`.
bool may_replace(const fs::path& file, std::string_view bytes, std::string_view recorded = "");

/// Throws InputError unless `may_replace`.
void check_replaceable(const fs::path& file, std::string_view bytes);

/// Checks that nothing is lost, then writes as `replace_file` does.
void write_own_file(const fs::path& file, std::string_view bytes);

/// For a file that the user has agreed to replace. Follows a link, writes into a pipe or a device, and
/// remembers what it wrote.
void replace_file(const fs::path& file, std::string_view bytes);

}  // namespace evokernel
