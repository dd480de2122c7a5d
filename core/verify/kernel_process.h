#pragma once

#include <deque>
#include <functional>
#include <limits>

#include "core/backend/failures.h"
#include "core/base/work_clock.h"
#include "core/domain/verdict.h"
#include "core/execute/sandbox.h"
#include "core/verify/arena.h"
#include "core/verify/device_line.h"

namespace evokernel {

class Preparer;

/// What one library's `prepare` has made. It is kept, so that no timed turn waits for it again.
struct PreparedWeights {
    struct Kept {
        std::vector<std::size_t> weights;  ///< a hash of each
        std::vector<std::byte> prepared;
    };
    std::size_t bytes = 0;
    double microseconds = std::numeric_limits<double>::infinity();  ///< of its fastest call
    std::deque<Kept> kept;
};

/// What every process of one verification shares.
struct Verification {
    const Sandbox& sandbox;
    std::stop_token stop;
    const Problem& problem;
    Arena arena{problem};
    Sizes sizes;                    ///< the varying ones, in the latest call
    std::vector<Finding> findings;  ///< from an emulated device
    std::optional<Mismatch> mismatch;
    const Trial* suspect = nullptr;  ///< the trial that `check_trials` has just rejected a kernel on
    std::map<fs::path, PreparedWeights> prepared;  ///< by library
    std::string* output = nullptr;     ///< takes what is printed, until the first call of `run` has ended
    std::vector<PrintedLine> printed;  ///< the same, by lines
    int first_helper_line = INT_MAX;
};

/// Calls that are made while this lasts leave no trace in what the verification reports.
class AsideFromVerdict {
public:
    explicit AsideFromVerdict(Verification& verification)
        : verification_(verification), sizes_(verification.sizes), findings_(verification.findings) {}
    AsideFromVerdict(const AsideFromVerdict&) = delete;
    ~AsideFromVerdict() {
        verification_.sizes = std::move(sizes_);
        verification_.findings = std::move(findings_);
    }

private:
    Verification& verification_;
    Sizes sizes_;
    std::vector<Finding> findings_;
};

/// A fresh, sandboxed process with one compiled candidate loaded. Its calls throw Rejection.
class KernelProcess {
public:
    struct Call {
        double microseconds = 0;   ///< by the process's own clock, or the device's model
        double round_trip_us = 0;  ///< by ours
        Profile profile;           ///< from an emulated device

        // Only where the processors are timed.
        double lost_us = 0;  ///< to other work, during the call itself
        double queued_us =
            0;  ///< that its threads and ours waited for a core during the round trip, added up
        double longest_wait_us = 0;  ///< of any one of them
    };

    /// When preparing, each call is of `prepare`, and the workspace is its `prepared`.
    enum class Purpose { Checking, Timing, Preparing };

    /// `amend` may change how the process is started.
    KernelProcess(Verification& verification, const fs::path& library,
                  const std::function<Job(Job)>& amend = std::identity(),
                  Purpose purpose = Purpose::Checking);
    ~KernelProcess();

    std::size_t workspace_bytes() const { return workspace_bytes_; }
    bool has_prepared_weights() const { return preparer_ != nullptr; }

    Call call(const Trial& trial) { return order(purpose_ == Purpose::Timing ? "time" : "call", trial); }

    /// Repeats the call until caches and branch predictors have settled.
    void warm_up(const Trial& trial) { order("warm", trial); }

    /// Fills the memory as for a call, so that `call_part` can run each part on what the last has left.
    void set_up(const Trial& trial);
    Call call_part(std::size_t part) { return send(fmt::format("part {}", part)); }

    /// All its parts in one call. On processors and real devices, the profile has the time of each.
    Call time_parts(const Trial& trial, std::size_t count) {
        return order(fmt::format("parts {}", count), trial);
    }

    /// What the device said in answer to any order, and the runner's own line after that.
    struct Answer {
        std::vector<DeviceLine> said;
        std::string last;
        std::string failure;  ///< why the process has ended, if it has
    };
    Answer converse(std::string_view order);
    SourceLines& lines() { return lines_; }

private:
    void start();
    void await_ready();
    void resize(const Problem& call);
    Call order(std::string_view word, const Trial& trial);
    Call send(std::string_view word);
    void keep_output(const std::vector<PrintedLine>& printed);

    Verification& verification_;
    Purpose purpose_;
    SourceLines lines_;
    std::unique_ptr<Preparer> preparer_;
    Job job_;  ///< at the sizes of the problem
    std::optional<Process> process_;
    std::optional<SessionWatch> watch_;
    Sizes sizes_;  ///< that the process has placed its buffers for
    std::size_t workspace_bytes_ = 0;
};

constexpr Seconds kSampleLimit{120};

/// Models a kernel's latency at sizes that are too large to run, in a few seconds for each second that one
/// core would take. Three blocks of each launch run, on zeros, and stand for the rest; no result is checked.
/// `library` must be built for `problem`, whose target must be emulated. Throws Rejection.
Latency estimate_latency(const Sandbox& sandbox, const std::stop_token& stop, const Problem& problem,
                         const fs::path& library, Seconds limit = kSampleLimit);

}  // namespace evokernel
