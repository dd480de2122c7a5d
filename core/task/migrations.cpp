#include "core/task/migrations.h"

#include "core/task/reading/neighbours.h"
#include "core/task/task_key.h"

namespace evokernel {
namespace {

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

}  // namespace

void cut_stored_modules(Problem& problem) {
    if (problem.task.needs || problem.task.modules.empty()) return;
    for (auto* task : {&problem.task, &problem.runnable}) {
        task->modules = cut_modules(*task, [&](const std::string& path) {
            const auto found = task->modules.find(path);
            return found == task->modules.end() ? std::nullopt : std::optional(found->second);
        });
    }
}

bool resumes(const Problem& loaded, const Problem& stored) {
    if (loaded.task.text != stored.task.text || loaded.target != stored.target || loaded.chip != stored.chip)
        return false;
    auto completed = stored;
    if (!stored.task.needs) completed.task.needs = loaded.task.needs;
    const bool is_sure = stored.task.needs || !loaded.task.needs || loaded.task.needs->libraries.empty();
    return content_key(completed) == content_key(loaded) && (is_sure || has_same_graph(loaded, stored));
}

std::optional<std::string> difference_without_needs(const Problem& stored, const TaskSource& now,
                                                    const Sandbox& sandbox, const std::stop_token& stop) try {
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

}  // namespace evokernel
