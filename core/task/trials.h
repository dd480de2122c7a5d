#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/base/mapping.h"
#include "core/domain/json.h"
#include "core/domain/problem.h"

namespace evokernel {

using Bytes = std::span<const std::byte>;

/// The right answer for one output. Types narrower than float32 are stored as float32.
struct Expectation {
    Bytes value;
    Bytes low;  ///< with `high`, how far the answer moves when the inputs barely do; may be empty
    Bytes high;
    double relative = 0;
    double absolute = 0;
    Bytes open;               ///< a byte for each element, set where any value passes; may be empty
    bool nan_passes = false;  ///< in place of any value

    /// For positions in a ranking, an int32 for each position of each row; may be empty. Those of one group
    /// are tied, and may come in any order.
    Bytes tie_groups;
    std::int64_t rows = 0;  ///< with no `tie_groups`: `value` has this many sorted rows, and any order passes
};

/// One set of inputs, with its answers.
struct Trial {
    std::string name;
    bool typical = false;  ///< drawn as the task draws its inputs, and so fit for timing
    bool is_edge = false;  ///< has values that a kernel may take a slow path for, such as NaN
    std::vector<Bytes> inputs;
    std::vector<Expectation> outputs;
    std::shared_ptr<const Problem> call;  ///< the problem at this trial's sizes
};

/// The trials that the bridge wrote to a folder, mapped into memory.
class Trials {
public:
    Trials(const Problem& problem, const fs::path& folder, const Json& manifest);

    const std::vector<Trial>& all() const { return trials_; }

    const Problem& call() const { return *call_; }

    /// Replaces the tolerances of floating-point outputs, for the paper's check.
    void set_tolerance(double tolerance);

private:
    std::shared_ptr<const Problem> call_;
    std::vector<Mapping> files_;
    std::vector<Trial> trials_;
};

}  // namespace evokernel
