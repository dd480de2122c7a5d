#pragma once

#include "core/service/requests.h"
#include "core/verify/debug_session.h"
#include "core/worker/worker.h"

namespace evokernel {

/// Fills in the requests for which a kernel is built or run, on this machine.
class KernelDesk {
public:
    /// Gives the token that stops the work now in hand. Any thread may have asked for that.
    using CurrentStop = std::function<std::stop_token()>;

    KernelDesk(bool allows_no_sandbox, CurrentStop current_stop)
        : allows_no_sandbox_(allows_no_sandbox), current_stop_(std::move(current_stop)) {}

    void operator()(requests::Profiling& request);
    void operator()(requests::Assembly& request);
    void operator()(requests::Tensors& request);
    void operator()(requests::Debug& request);
    void operator()(requests::EndDebugging& /*request*/) { session_.reset(); }

private:
    Worker& worker();
    std::unique_ptr<BuiltSpecimen> build(Specimen& specimen);

    bool allows_no_sandbox_;
    CurrentStop current_stop_;
    std::stop_token stop_;
    std::optional<Worker> worker_;
    std::optional<DebugSession> session_;
};

}  // namespace evokernel
