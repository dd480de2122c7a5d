#pragma once

#include "core/verify/on_device.h"
#include "core/worker/orders.h"

namespace evokernel {

/// Carries out orders with this machine's sandbox, PyTorch and device. Every verdict comes from one, whether
/// it is in a client's own process or is a program on a host. Its calls throw InputError where the task is at
/// fault, and EnvironmentError where this machine is.
class Worker {
public:
    struct Options {
        bool allow_no_sandbox = false;
        bool is_pooled = false;  ///< others may take a problem's next order, so their hardware must be alike
        bool needs_device = false;  ///< without it, a missing GPU or NPU only leaves candidates undecided
        Oracle::Effort effort;
    };

    Worker(const Options& options, const std::stop_token& stop);

    Problem load(const Order& order, const Verifier::Progress& progress);
    Verdict verify(const Order& order, const Verifier::Progress& progress);
    Tried try_out(const Order& order, const Verifier::Progress& progress);
    Baseline compare(const Order& order, const Verifier::Progress& progress);

    const Sandbox& sandbox() const { return sandbox_; }
    Oracle& oracle() { return oracle_; }
    Verifier& verifier() { return verifier_; }

    /// Enough of a task to write a kernel for, at any sizes. `options.fit` must be set.
    Problem outline(const TaskSource& task, const TaskOptions& options);

private:
    std::optional<Hardware> hardware_for(const Order& order) const;
    std::optional<DeviceLock> admit(const Order& order) const;
    Verdict emulate(const Order& order, const Target& emulated);

    Options options_;
    std::stop_token stop_;
    Sandbox sandbox_;
    Oracle oracle_;
    Verifier verifier_;
};

}  // namespace evokernel
