#include "core/base/paths.h"

#include <unistd.h>

#include <cstdlib>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel::paths {
namespace {

fs::path prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path user_folder(const char* variable, const char* under_home) {
    if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/') {
        return fs::weakly_canonical(fs::path(folder) / "evokernel");
    }
    const char* home = std::getenv("HOME");
    if (home == nullptr) throw EnvironmentError("neither HOME nor {} is set", variable);
    return fs::weakly_canonical(fs::path(home) / under_home / "evokernel");
}

fs::path user_resources() { return user_config() / "resources"; }

}  // namespace

fs::path program(std::string_view name) { return prefix() / "bin" / name; }
fs::path helper(std::string_view name) { return prefix() / "libexec/evokernel" / name; }
fs::path shared(std::string_view name) { return fs::canonical(prefix() / "share/evokernel" / name); }
fs::path manual() { return prefix() / "share/doc/evokernel"; }
fs::path user_cache() { return user_folder("XDG_CACHE_HOME", ".cache"); }
fs::path user_config() { return user_folder("XDG_CONFIG_HOME", ".config"); }
fs::path user_data() { return user_folder("XDG_DATA_HOME", ".local/share"); }
fs::path scratch() { return user_cache() / "scratch"; }

fs::path resource(const fs::path& relative) {
    auto own = user_resources() / relative;
    return fs::exists(own) ? own : shared("resources") / relative;
}

std::vector<fs::path> resources_in(const fs::path& relative) {
    std::map<fs::path, fs::path> by_name;
    for (const auto& root : {shared("resources"), user_resources()}) {
        if (!fs::is_directory(root / relative)) continue;
        for (const auto& entry : fs::directory_iterator(root / relative)) {
            if (entry.is_regular_file()) by_name[entry.path().filename()] = entry.path();
        }
    }
    std::vector<fs::path> files;
    files.reserve(by_name.size());
    for (const auto& [name, file] : by_name) files.push_back(file);
    return files;
}

std::optional<fs::path> find_on_path(std::string_view name) {
    const char* folders = std::getenv("PATH");
    for (const auto folder : split(folders == nullptr ? "/usr/bin:/bin" : folders, ':')) {
        auto file = fs::path(folder) / name;
        if (access(file.c_str(), X_OK) == 0 && !fs::is_directory(file)) return file;
    }
    return std::nullopt;
}

}  // namespace evokernel::paths
