#pragma once

#include <optional>
#include <string>

#include "core/base/files.h"
#include "core/domain/problem.h"

namespace evokernel {

/// The user's file that a task in `folder` means by `name`: one beside it, or else in the working directory.
std::optional<fs::path> find_users_file(const std::string& name, const fs::path& folder);

/// Says what `task` asked for in the sandbox that it would have found outside, if anything, and the remedy.
std::optional<std::string> hidden_from(const TaskSource& task, const fs::path& folder);

/// Throws InputError in that case, since what was loaded is then not the user's task.
void require_nothing_hidden(const TaskSource& task, const fs::path& folder);

}  // namespace evokernel
