#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "core/base/files.h"
#include "core/domain/problem.h"

namespace evokernel {

/// Whether `stored` was made of this file's text and of what it uses of its neighbours.
bool has_source_of(const Problem& stored, const fs::path& file);

/// Nothing if `stored` is what the task in `file` means now, with its neighbours, libraries, files and
/// variables; otherwise what differs. With no file, only the libraries can be looked at.
std::optional<std::string> difference(const Problem& stored, const fs::path& file, const Passed& passed,
                                      bool allow_no_sandbox, const std::stop_token& stop);

}  // namespace evokernel
