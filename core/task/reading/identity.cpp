#include "core/task/reading/identity.h"

#include <cstdlib>

#include "core/base/base64.h"
#include "core/task/hidden.h"
#include "core/task/libraries.h"
#include "core/task/migrations.h"
#include "core/task/oracle.h"
#include "core/task/task_files.h"
#include "core/task/task_key.h"

namespace evokernel {
namespace {

using Difference = std::optional<std::string>;

Difference in_source(const TaskSource& stored, const TaskSource& now) {
    if (stored.text != now.text) return "the task's text differs";
    for (const auto& [one, other] : {std::pair{&stored, &now}, std::pair{&now, &stored}}) {
        for (const auto& [path, text] : one->modules) {
            const auto found = other->modules.find(path);
            if (found == other->modules.end() || module_key(found->second) != module_key(text))
                return fmt::format("what it uses of {} differs", path);
        }
    }
    return std::nullopt;
}

const PassedFile* namesake(const PassedFile& file, const std::vector<PassedFile>& others) {
    const auto found = std::ranges::find_if(others, [&](const auto& other) {
        return std::ranges::find_first_of(file.names, other.names) != file.names.end();
    });
    return found == others.end() ? nullptr : &*found;
}

/// A file need not be passed again, since it can be read where it was.
Difference in_files(const TaskSource& stored, const TaskSource& now) {
    for (const auto& file : now.files) {
        if (namesake(file, stored.files) == nullptr)
            return fmt::format("it was run without {}", file.names.front());
    }
    for (const auto& file : stored.files) {
        const auto& name = file.names.front();
        const auto* passed = namesake(file, now.files);
        const auto path = find_users_file(name, now.folder);
        const bool is_there = path && fs::is_regular_file(*path) && std::ranges::count(now.hidden, name) == 0;
        if (passed != nullptr ? passed->base64 != file.base64
                              : !is_there || to_base64(read_file(*path)) != file.base64)
            return fmt::format("{} differs", name);
    }
    return std::nullopt;
}

Difference in_variables(const TaskSource& stored, const TaskSource& now) {
    for (const auto& [name, value] : now.variables) {
        if (!stored.variables.contains(name)) return fmt::format("it was run without --env {}", name);
    }
    for (const auto& [name, value] : stored.variables) {
        const char* current =
            now.variables.contains(name) ? now.variables.at(name).c_str() : std::getenv(name.c_str());
        if (current == nullptr || current != value || std::ranges::count(now.hidden, name) > 0)
            return fmt::format("it was run with --env {}={}", name, value);
    }
    return std::nullopt;
}

Difference in_libraries(const Problem& stored, const std::stop_token& stop) {
    auto needs = stored.task.needs.value_or(TaskNeeds{});
    if (needs.libraries.empty() && needs.missing_files.empty()) return std::nullopt;
    const auto python = PythonEnvironment::find(stop);
    if (stored.hardware) {  // a host may have libraries that this machine lacks, or has built otherwise
        auto here = needs;
        hash_libraries(here, python);
        std::erase_if(needs.libraries, [&](const auto& file) {
            return file.first.ends_with(".so") || here.libraries.at(file.first).empty();
        });
    }
    const auto changed = changed_library(needs, python);
    return changed ? Difference(fmt::format("the library file {} differs here", *changed)) : std::nullopt;
}

}  // namespace

bool has_source_of(const Problem& stored, const fs::path& file) {
    return read_text_file(file) == stored.task.text && !in_source(stored.task, read_task(file));
}

std::optional<std::string> difference(const Problem& stored, const fs::path& file, const Passed& passed,
                                      bool allow_no_sandbox, const std::stop_token& stop) {
    if (file.empty()) return in_libraries(stored, stop);
    const auto now = read_task(file, passed);
    for (const auto compare : {in_source, in_files, in_variables}) {
        if (auto found = compare(stored.task, now)) return found;
    }
    if (!stored.task.needs)
        return difference_without_needs(stored, now, Sandbox::detect(allow_no_sandbox), stop);
    if (auto found = in_libraries(stored, stop)) return found;
    auto asked = stored.task;
    asked.hidden.insert(asked.hidden.end(), now.hidden.begin(), now.hidden.end());
    return hidden_from(asked, now.folder);
}

}  // namespace evokernel
