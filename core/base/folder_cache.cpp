#include "core/base/folder_cache.h"

#include <algorithm>
#include <vector>

#include "core/base/paths.h"

namespace evokernel {
namespace {

using namespace std::chrono_literals;

// Another process may be using or removing the same entries, so failures here are not errors.
std::uintmax_t folder_bytes(const fs::path& folder) {
    std::error_code ignored;
    std::uintmax_t total = 0;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        const auto size = entry.file_size(ignored);
        if (!ignored) total += size;
    }
    return total;
}

fs::file_time_type now() { return fs::file_time_type::clock::now(); }

}  // namespace

FolderCache::FolderCache(std::string_view name, std::uintmax_t capacity_bytes)
    : root_(paths::user_cache() / name), capacity_bytes_(capacity_bytes) {}

std::optional<fs::path> FolderCache::find(std::string_view key) const {
    auto folder = root_ / key;
    std::error_code missing;
    fs::last_write_time(folder, now(), missing);
    if (missing) return std::nullopt;
    return folder;
}

fs::path FolderCache::adopt(std::string_view key, const fs::path& folder) const {
    evict();
    return move_in(key, folder);
}

void FolderCache::adopt_all(const std::map<std::string, fs::path>& folders) const {
    evict();
    for (const auto& [key, folder] : folders) move_in(key, folder);
}

fs::path FolderCache::move_in(std::string_view key, const fs::path& folder) const {
    auto place = root_ / key;
    std::error_code failure;
    fs::rename(folder, place, failure);
    if (failure && !fs::exists(place)) throw fs::filesystem_error("cannot fill the cache", place, failure);
    return place;
}

void FolderCache::evict() const {
    fs::create_directories(root_);
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (const auto& entry : fs::directory_iterator(root_)) {
        entries.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t kept = 0;
    for (const auto& [used, folder] : entries) {
        kept += folder_bytes(folder);
        if (kept > capacity_bytes_ && used < now() - 1min) fs::remove_all(folder, ignored);
    }
}

void sweep_scratch() {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(paths::scratch(), ignored)) {
        if (entry.last_write_time(ignored) < now() - 72h) fs::remove_all(entry.path(), ignored);
    }
}

}  // namespace evokernel
