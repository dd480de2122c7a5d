#include "core/task/reading/identity.h"

#include <cstdlib>

#include "core/base/base64.h"
#include "core/task/hidden.h"
#include "core/task/libraries.h"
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

bool is_same_operand(const std::pair<const std::string, Operand>& one,
                     const std::pair<const std::string, Operand>& other) {
    return one.first == other.first && one.second.tensors == other.second.tensors &&
           one.second.numbers == other.second.numbers && one.second.word == other.second.word;
}

/// Release 0.1 kept no record of a task's libraries, so only the graph can show that they do as they did.
bool has_same_graph(const Problem& one, const Problem& other) {
    const auto is_same_node = [](const Node& a, const Node& b) {
        return a.op == b.op && std::ranges::equal(a.operands, b.operands, is_same_operand);
    };
    const auto is_same_tensor = [](const TensorSpec& a, const TensorSpec& b) {
        return a.name == b.name && a.dtype == b.dtype && a.shape == b.shape;
    };
    return one.graph && other.graph && one.graph->outputs == other.graph->outputs &&
           std::ranges::equal(one.graph->nodes, other.graph->nodes, is_same_node) &&
           std::ranges::equal(one.inputs, other.inputs, is_same_tensor);
}

/// It has no record of what it needs, so PyTorch is asked.
Difference in_unrecorded_needs(const Problem& stored, const TaskSource& now, const Sandbox& sandbox,
                               const std::stop_token& stop) try {
    TaskOptions options{.target = stored.target,
                        .fit = Fit::None,
                        .overrides = stored.sizes,
                        .dtype = stored.dtype,
                        .eval = stored.eval,
                        .chip = stored.chip,
                        .varying = stored.varying};
    for (const auto& size : stored.varying) options.overrides.erase(size.name);
    Oracle oracle(sandbox, stop);
    if (oracle.outline(now, options, false).task.needs->libraries.empty() ||
        has_same_graph(stored, oracle.outline(now, options, true)))
        return std::nullopt;
    return "a library that it calls may have changed";
} catch (const InputError& error) {
    return error.what();
}

}  // namespace

bool has_source_of(const Problem& stored, const fs::path& file) {
    return read_text_file(file) == stored.task.text && !in_source(stored.task, read_task(file));
}

bool resumes(const Problem& loaded, const Problem& stored) {
    if (loaded.task.text != stored.task.text || loaded.target != stored.target || loaded.chip != stored.chip)
        return false;
    auto completed = stored;
    if (!stored.task.needs) completed.task.needs = loaded.task.needs;
    const bool is_sure = stored.task.needs || !loaded.task.needs || loaded.task.needs->libraries.empty();
    return content_key(completed) == content_key(loaded) && (is_sure || has_same_graph(loaded, stored));
}

std::optional<std::string> difference(const Problem& stored, const fs::path& file, const Passed& passed,
                                      bool allow_no_sandbox, const std::stop_token& stop) {
    if (file.empty()) return in_libraries(stored, stop);
    const auto now = read_task(file, passed);
    for (const auto compare : {in_source, in_files, in_variables}) {
        if (auto found = compare(stored.task, now)) return found;
    }
    if (!stored.task.needs) return in_unrecorded_needs(stored, now, Sandbox::detect(allow_no_sandbox), stop);
    if (auto found = in_libraries(stored, stop)) return found;
    auto asked = stored.task;
    asked.hidden.insert(asked.hidden.end(), now.hidden.begin(), now.hidden.end());
    return hidden_from(asked, now.folder);
}

}  // namespace evokernel
