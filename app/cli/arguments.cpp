#include "app/cli/arguments.h"

#include "core/backend/target.h"
#include "core/task/reading/identity.h"
#include "core/task/task_files.h"

namespace evokernel::cli {

std::string Arguments::target_or(const std::string& otherwise) const {
    if (targets.size() > 1) throw InputError("this command takes one --target");
    return find_target(targets.empty() ? otherwise : targets.front()).name;
}

fs::path Arguments::task_file() const {
    const auto files = find_task_files(tasks.at(0));
    if (files.size() > 1)
        throw InputError("{} holds {} tasks, and this command takes one", tasks[0], files.size());
    return files.front();
}

TaskOptions Arguments::options_for(std::string target) const {
    auto options = task_options;
    options.target = std::move(target);
    return options;
}

void Arguments::check_own_work(std::size_t task_count) const {
    if (!task_options.start.empty() && (task_count != 1 || targets.size() > 1))
        throw InputError("--from takes one task and one target");
    if (!task_options.baselines.empty() && task_count != 1) throw InputError("--baseline takes one task");
}

bool names_task(const std::string& name, const Problem& problem) {
    return fs::is_regular_file(name) ? has_source_of(problem, name) : name == problem.task.name;
}

}  // namespace evokernel::cli
