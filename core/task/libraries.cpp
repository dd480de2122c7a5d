#include "core/task/libraries.h"

#include <set>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

/// A larger compiled module is known by its size, since reading it would slow every command.
constexpr std::uintmax_t kLargestHashedModule = 32 << 20;

std::string hash_now(const std::string& name, const PythonEnvironment& python) {
    for (const auto& folder : python.packages) {
        const auto file = folder / name;  // an absolute name replaces the folder
        std::error_code missing;
        const auto size = fs::file_size(file, missing);
        if (missing) continue;
        const bool is_huge = size > kLargestHashedModule && file.extension() == ".so";
        return content_hash({is_huge ? std::to_string(size) : read_file(file)});
    }
    return "";
}

}  // namespace

void hash_libraries(TaskNeeds& needs, const PythonEnvironment& python) {
    for (auto& [name, hash] : needs.libraries) hash = hash_now(name, python);
}

std::optional<std::string> changed_library(const TaskNeeds& needs, const PythonEnvironment& python) {
    for (const auto& [name, hash] : needs.libraries) {
        if (hash_now(name, python) != hash) return name;
    }
    for (const auto& name : needs.missing_files) {
        const auto holds_it = [&](const fs::path& folder) {
            return name.starts_with((folder / "").string());
        };
        std::error_code ignored;
        if (std::ranges::any_of(python.packages, holds_it) && fs::exists(name, ignored)) return name;
    }
    return std::nullopt;
}

void require_same_libraries(const TaskSource& task, const PythonEnvironment& python) {
    if (const auto changed = task.needs ? changed_library(*task.needs, python) : std::nullopt) {
        throw InputError(
            "{}.py: the library file {} is not as it was when the task was loaded. Load the task again, "
            "which starts another problem",
            task.name, *changed);
    }
}

std::string installed_names(const PythonEnvironment& python) {
    std::string listing;
    for (const auto& folder : python.packages) {
        std::set<std::string> names;
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(folder, ignored)) {
            const auto ending = entry.path().extension();
            if (ending == ".py" || ending == ".so" || fs::exists(entry.path() / "__init__.py", ignored))
                names.insert(entry.path());
        }
        listing += join({names.begin(), names.end()}, "\n");
    }
    return content_hash({listing});
}

}  // namespace evokernel
