#pragma once

#include "core/worker/orders.h"

namespace evokernel {

/// The one verifier, with this machine's sandbox, PyTorch and device, carrying out orders.
class Station {
public:
    struct Options {
        bool allow_no_sandbox = false;
        bool needs_device = false;  ///< without it, a missing GPU or NPU only leaves candidates undecided
    };

    Station(const Options& options, Verifier::Progress progress, const std::stop_token& stop);

    /// Throws InputError where the task is at fault, and EnvironmentError where this machine is.
    Json carry_out(const Json& order);

    Problem load(const TaskSource& task, const TaskOptions& options);
    Verdict verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                   const std::optional<Rival>& rival, Emulation emulation);
    Baseline compare(const Problem& problem, const Source& source, const CheckSettings& settings,
                     bool compile, const std::vector<TaskSource>& others = {});

    const Sandbox& sandbox() const { return sandbox_; }

private:
    std::optional<Hardware> hardware_of(const Problem& problem) const;
    Verdict emulate(const Problem& on_device, const Source& source, const CheckSettings& settings);

    Options options_;
    Verifier::Progress progress_;
    std::stop_token stop_;
    Sandbox sandbox_;
    Oracle oracle_;
    Verifier verifier_;
};

}  // namespace evokernel
