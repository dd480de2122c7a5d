#pragma once

#include <functional>

#include "core/base/folder_cache.h"
#include "core/domain/verdict.h"
#include "core/task/bridge.h"
#include "core/task/trials.h"

namespace evokernel {

/// PyTorch, ready to be timed on one problem.
struct PyTorchTimer {
    struct Timing {
        std::vector<double> microseconds;
        double page_faults = 0;
    };
    bool has_compiled = false;
    std::string compiled_note;
    std::vector<std::string>
        failures;  ///< for each of the user's baselines, why it cannot be timed, or nothing

    /// `model` is "eager", "compiled", or the number of one of the user's baselines.
    std::function<Timing(const std::string& model, int calls)> time;
    std::string precision;  ///< on a GPU or an NPU
};

/// A GPU or an NPU for PyTorch to be timed on.
struct TorchDevice {
    std::string name;  ///< as PyTorch names it
    std::int64_t flush_bytes = 0;
    Grant grant;
};

/// Values from inside a task's graph.
struct Intermediates {
    std::vector<std::size_t> places;  ///< among the wanted ones, of those that could be had
    std::optional<Trials> values;     ///< one trial, with those as its outputs

    std::optional<Expectation> of(std::size_t place) const;
};

/// Everything that is asked of PyTorch. Answers are cached by content, so a known task never starts Python.
class Oracle {
public:
    /// What can be spared where candidates are only to be checked.
    struct Effort {
        bool studies_tasks = true;  ///< exports and screens them
        int paper_trials = 5;
    };

    Oracle(const Sandbox& sandbox, const std::stop_token& stop) : Oracle(sandbox, stop, Effort{}) {}
    Oracle(const Sandbox& sandbox, const std::stop_token& stop, Effort effort);

    /// Fits, exports and screens a task. `options.fit` must be set.
    Problem load(const TaskSource& task, const TaskOptions& options);

    /// As `load`, but with no screening, so that a task of any size will do. Its id is empty.
    Problem outline(const TaskSource& task, const TaskOptions& options, bool with_graph);

    /// Brief trials leave out those that are there for timing.
    enum class Depth { Single, Brief, Full };

    /// Where sizes vary, these and all that follow are for one call's, as `at_sizes` gives them.
    Trials trials(const Problem& problem, const CheckSettings& settings, Depth depth = Depth::Full);

    /// Strict trials that no candidate has been run on.
    Trials fresh_trials(const Problem& problem, Depth depth);

    /// The `wanted` values of the problem's graph on the inputs of `trial`, as a kernel that keeps them in
    /// those types should have them.
    Intermediates intermediates(const Problem& problem, const Trial& trial,
                                const std::vector<TensorSpec>& wanted);

    /// Keeps PyTorch warm on `problem` while `use` runs. Each of `baselines` is named by its file's path, and
    /// may read that file's folder. With `freezes`, torch.compile takes the weights for constants.
    void with_timer(const Problem& problem, bool compile, const std::vector<TaskSource>& baselines,
                    const std::function<void(const PyTorchTimer&)>& use,
                    const std::optional<TorchDevice>& device = {}, bool freezes = false);

    /// Profiles a whole model, and gives its submodules as tasks, which import the model's file as `home`.
    Json list_parts(const TaskSource& model, const TaskOptions& options, const std::string& home);

    /// Runs an operator project's model, binding and host `libraries` with the request's `plugin`. The plan,
    /// or the refusal, and its `constants` are as little to be trusted as the project.
    Json wire(const Problem& problem, Json request, const std::vector<fs::path>& libraries,
              std::string& constants);

private:
    Problem describe(const TaskSource& task, const TaskOptions& options, Effort effort);
    fs::path trials_folder(const Problem& problem, Check check, Depth depth);

    const Sandbox& sandbox_;
    std::stop_token stop_;
    Effort effort_;
    Bridge bridge_;
    Bridge candidates_bridge_;
    FolderCache descriptions_;
    FolderCache references_;
};

}  // namespace evokernel
