#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/domain/graph.h"
#include "core/domain/hardware.h"
#include "core/domain/tensor.h"

namespace evokernel {

/// A KernelBench file, with the modules beside it that it imports.
struct TaskSource {
    std::string name;
    std::string text;
    std::map<std::string, std::string> modules;  ///< relative path to text
};

enum class Fit { Tiny, Laptop, None };
constexpr auto enum_names(Fit) { return std::array{"tiny", "laptop", "none"}; }

/// A size that each call chooses, from the least of `values` to the greatest.
struct VaryingSize {
    std::string name;
    std::vector<std::int64_t> values;  ///< ascending; these are the ones that are timed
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

    /// What any kernel must read and write.
    std::int64_t bytes() const;

    /// "rows=1024 (written 4096), columns=512".
    std::string describe_sizes() const;

    /// "softmax on cpu".
    std::string label() const { return task.name + " on " + target; }
};

}  // namespace evokernel
