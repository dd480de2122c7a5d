#pragma once

#include "core/execute/remote/shell.h"

namespace evokernel {

/// One Slurm job, in which steps start without queueing. It is cancelled with this object, and ends by itself
/// if this program or its connection does.
class Allocation {
public:
    /// Joins the queue.
    explicit Allocation(Shell& shell);
    Allocation(const Allocation&) = delete;
    ~Allocation();

    /// For as long as the queue takes. Throws Lost if Slurm refuses.
    void wait_until_granted();

    const std::string& job() const { return job_; }
    bool is_running() const;

    /// What to put before a command, to run it as a step.
    Shell::Arguments step() const;

private:
    Shell& shell_;
    std::string name_;  ///< unique, since a job that is still queued has told us no number
    Process holder_;
    std::string job_;
};

}  // namespace evokernel
