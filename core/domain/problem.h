#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/domain/graph.h"
#include "core/domain/hardware.h"
#include "core/domain/steering.h"
#include "core/domain/tensor.h"

namespace evokernel {

/// A file that the user lets a task read.
struct PassedFile {
    std::vector<std::string> names;  ///< relative to the task's folder, under "~/", or absolute
    std::string base64;
    bool operator==(const PassedFile&) const = default;
};

/// What a task was seen to reach for when it ran.
struct TaskNeeds {
    /// The hash of each file of a library that it loaded, by its path from Python's search path.
    std::map<std::string, std::string> libraries;
    std::vector<std::string> missing_files;  ///< named as passed files are; a listed folder ends in a slash
    std::vector<std::string> missing_variables;
};

/// A KernelBench file, with all else that its answer depends on.
struct TaskSource {
    std::string name;
    std::string text;
    std::map<std::string, std::string> modules;  ///< what it uses of the modules beside it, by relative path
    std::vector<PassedFile> files;
    std::map<std::string, std::string> variables;  ///< of the environment, passed by the user
    std::vector<std::string> hidden;               ///< files and variables that the user has it go without
    std::optional<TaskNeeds> needs;                ///< absent until it has run; see task/migrations.h
    std::string folder;                            ///< where it was just read from; never stored or sent
};

/// What the user lets into the sandbox, as typed.
struct Passed {
    std::vector<std::string> files;      ///< files or folders
    std::vector<std::string> variables;  ///< NAME, or NAME=VALUE
    std::vector<std::string> hidden;
};

enum class Fit { Tiny, Laptop, None };
constexpr auto enum_names(Fit) { return std::array{"tiny", "laptop", "none"}; }

/// A size that each call chooses, from the least of `values` to the greatest.
struct VaryingSize {
    std::string name;
    std::vector<std::int64_t> values;  ///< ascending; these are the ones that are timed
    std::vector<double> weights;       ///< of each in the mean; none if they count alike
};

/// How the user wants a task made into a problem.
struct TaskOptions {
    std::string target;
    std::optional<Fit> fit;  ///< the target's default if absent
    Sizes overrides;
    std::optional<DType> dtype;
    bool eval = false;
    std::string chip;  ///< which chip an emulator models; empty for its default
    std::vector<VaryingSize> varying;
    std::string start;  ///< the path of the user's own kernel, to import as the first start point
    std::vector<std::string> baselines;  ///< the paths of files that each define a rival `ModelNew`
    Passed passed;
};

/// A number among `forward`'s arguments, which candidates get as a constant.
struct ScalarArgument {
    std::string name;
    std::string type;     ///< in C++
    std::string literal;  ///< in C++
};

/// A task at given sizes, type and mode, for one target.
struct Problem {
    std::string id;
    std::string target;
    TaskSource task;
    Sizes sizes;
    Sizes written_sizes;
    TaskSource runnable;  ///< the task at these sizes, with every device replaced by the CPU
    std::optional<DType> dtype;
    bool eval = false;
    std::string chip;
    std::vector<VaryingSize> varying;  ///< in the order of `run`'s sizes; `sizes` holds the greatest of each

    std::vector<TensorSpec> inputs;
    std::vector<TensorSpec> outputs;
    std::vector<ScalarArgument> scalars;
    std::string result_form;  ///< what `forward` returns, in Python: "(results[0], results[1])"
    std::optional<Graph> graph;
    std::string export_failure;  ///< why there is no graph
    double flops = 0;

    std::vector<std::string> warnings;
    std::vector<std::string> paper_shortcuts;  ///< wrong kernels that only the paper's check lets through
    bool degenerate = false;                   ///< a wrong kernel passes even the strict check

    Sizes overrides;  ///< the sizes that the user set, where `--fit` chose the others

    std::vector<double> listed_flops;  ///< at each of `listed_sizes`, if a size varies

    /// What a host or a real device turned out to be when the problem was loaded there. Not part of `id`.
    std::optional<Hardware> hardware;

    std::vector<std::string> traced_operators;  ///< those that one call ran, where there is no graph

    /// What loads its task again in the same way, but with no size fitted, and with these set.
    TaskOptions options_with(Sizes set) const {
        return {target, Fit::None, std::move(set), dtype, eval, chip, varying};
    }

    /// What any kernel must read and write.
    std::int64_t bytes() const;

    /// The place in `inputs` of the weight whose memory `output` shares, if it is a changed buffer.
    std::optional<std::size_t> input_under(const TensorSpec& output) const;

    /// "rows=1024 (written 4096), columns=512".
    std::string describe_sizes() const;

    /// "softmax on cpu".
    std::string label() const { return task.name + " on " + target; }

    Reach reach() const { return {task.name, target}; }
};

}  // namespace evokernel
