#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/files.h"

namespace evokernel {

/// Folders named by content hash under the user's cache. The least recently used go first when it is full.
class FolderCache {
public:
    FolderCache(std::string_view name, std::uintmax_t capacity_bytes);

    std::optional<fs::path> find(std::string_view key) const;

    /// Moves a finished folder in, and returns its new place.
    fs::path adopt(std::string_view key, const fs::path& folder) const;

    /// As `adopt`, for many folders by their keys, making room only once.
    void adopt_all(const std::map<std::string, fs::path>& folders) const;

private:
    fs::path move_in(std::string_view key, const fs::path& folder) const;
    void evict() const;

    fs::path root_;
    std::uintmax_t capacity_bytes_;
};

/// Removes the temporary folders that killed runs left behind.
void sweep_scratch();

}  // namespace evokernel
