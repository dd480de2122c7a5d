#pragma once

#include <optional>
#include <string>

#include "core/domain/verdict.h"
#include "core/runner/protocol.h"
#include "core/task/trials.h"

namespace evokernel {

/// The memory that a candidate works in, shared with its process. Only this side fills and judges it.
class Arena {
public:
    explicit Arena(const Problem& problem);

    /// For the runner: the inputs (read-only), the outputs and the workspace.
    std::vector<int> descriptors() const;

    void reserve_workspace(std::size_t bytes);

    /// Poisons the outputs, the workspace and the slack round them, and copies in the trial's inputs,
    /// all at that trial's sizes.
    void prepare(const Trial& trial);

    /// After that, for a kernel that has prepared its weights: puts them behind the last input.
    void add_prepared(Bytes prepared);

    Bytes workspace() const;
    Bytes output(std::size_t place) const;
    std::optional<std::string> workspace_overrun(std::string_view name) const;

    /// What the call since `prepare` did wrong, if anything. `details` is filled for a wrong output.
    std::optional<std::string> judge(const Trial& trial, Mismatch* details = nullptr) const;

    /// The two halves of that.
    std::optional<std::string> stray_write(const Problem& call) const;
    std::optional<std::string> judge_output(const Trial& trial, std::size_t output,
                                            Mismatch* details = nullptr) const;

    std::byte poison() const { return poison_; }

private:
    using Placements = std::vector<runner::Placement>;

    void lay_out(const Problem& call);

    Sizes sizes_;  ///< that the buffers are placed for
    Placements inputs_;
    Placements outputs_;
    runner::Placement workspace_;
    Mapping input_memory_;
    Mapping output_memory_;
    Mapping workspace_memory_;
    Descriptor read_only_inputs_;
    std::byte poison_{};
};

}  // namespace evokernel
