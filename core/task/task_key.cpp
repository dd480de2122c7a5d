#include "core/task/task_key.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/domain/json.h"

namespace evokernel {

std::string module_key(const std::string& text) {
    // There an empty line may be part of a string.
    if (contains(text, "'''") || contains(text, R"(""")")) return text;
    std::string key;
    for (const auto line : split(text, '\n')) {
        if (!trim(line).empty()) key.append(line).append("\n");
    }
    return key;
}

std::string surroundings_key(const TaskSource& task) {
    std::string key;
    for (const auto& file : task.files) key += content_hash({"file", file.names.front(), file.base64});
    for (const auto& [name, value] : task.variables) key += content_hash({"variable", name, value});
    if (task.needs && !task.needs->libraries.empty()) key += content_hash({dump(task.needs->libraries)});
    return key;
}

std::string content_key(const Problem& problem) {
    auto sizes = dump(problem.sizes);
    for (const auto& [name, values, weights] : problem.varying)
        sizes += name + dump(values) + (weights.empty() ? "" : dump(weights));
    auto modules = problem.task.modules;
    for (auto& [path, text] : modules) text = module_key(text);
    return content_hash({problem.task.text, dump(modules) + surroundings_key(problem.task), sizes,
                         problem.dtype ? name_of(*problem.dtype) : "", problem.eval ? "eval" : "train"});
}

}  // namespace evokernel
