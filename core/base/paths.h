#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/files.h"

namespace evokernel::paths {

/// A program installed beside this one.
fs::path program(std::string_view name);

/// One of our helper programs or libraries.
fs::path helper(std::string_view name);

/// One of our installed data folders, with links resolved so that a sandbox can mount it.
fs::path shared(std::string_view name);

/// The folder that has README.md and docs.
fs::path manual();

/// A bundled resource, or the user's own file of that name in their configuration folder.
fs::path resource(const fs::path& relative);

/// The files of a resource folder by name, the user's included.
std::vector<fs::path> resources_in(const fs::path& relative);

fs::path user_cache();
fs::path user_config();
fs::path user_data();

/// Where temporary folders go. It shares a file system with the cache, so results can be moved there.
fs::path scratch();

std::optional<fs::path> find_on_path(std::string_view name);

}  // namespace evokernel::paths
