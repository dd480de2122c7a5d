#pragma once

#include <tl/expected.hpp>

#include <functional>

#include "core/package/exported_kernel.h"
#include "core/task/oracle.h"

namespace evokernel {

/// The GPU or NPU on which PyTorch is to run `problem`; nothing for the CPU.
std::optional<TorchDevice> torch_device(const Sandbox& sandbox, const Problem& problem);

/// A kernel in the Python package that an export makes of it, run in the sandbox.
///
/// The kernel is loaded into Python, so this has a bridge of its own, which holds no answers and ends with
/// it. A failure is a message: the package is at fault, and not the machine.
class Packaged {
public:
    /// What `ModelNew` makes of the original in one kernel's mode.
    struct Findings {
        std::string obstacle;      ///< why no call can use the kernel, if none can
        std::string switched_off;  ///< what a model must do without in order to use it
        bool serves_evaluation = false;
    };

    struct Study {
        std::string text;
        std::vector<Findings> kernels;  ///< the first, and then the one for evaluation
    };

    /// Gives the microseconds of one turn's calls.
    using Timer = std::function<std::vector<double>()>;

    Packaged(const Sandbox& sandbox, const std::stop_token& stop, const Problem& problem);

    /// Whether this machine has what the package's kernel runs on.
    bool can_run() const { return can_run_; }

    /// Watches the original at work, on the CPU.
    tl::expected<Study, std::string> study(const ExportedKernel& kernel);

    /// Imports a whole export, and compares `ModelNew` with the original. `libraries` are kernels that are
    /// built already, by their folders; the package builds the others.
    tl::expected<void, std::string> check(const ExportFiles& files,
                                          const std::map<std::string, fs::path>& libraries);

    /// Keeps `ModelNew` warm at the sizes of `call` while `use` runs. It is not called after a failure.
    tl::expected<void, std::string> with_timer(const ExportedKernel& kernel, const Study& study,
                                               const fs::path& library, const Problem& call,
                                               const std::function<void(const Timer&)>& use);

private:
    /// Puts the files where the bridge can read them, and gives the request for `job`.
    Json request_for(std::string_view job, const ExportFiles& files,
                     const std::map<std::string, fs::path>& libraries);

    tl::expected<Json, std::string> ask(Json request);

    Problem problem_;
    bool can_run_;
    std::optional<TorchDevice> device_;
    TemporaryFolder folder_;
    int packages_ = 0;
    Bridge bridge_;
};

}  // namespace evokernel
