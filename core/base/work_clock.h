#pragma once

#include <map>

#include "core/base/process.h"

namespace evokernel {

/// The processes of one session, as /proc shows them.
class SessionWatch {
public:
    struct Figures {
        Seconds processor_time{};  ///< with that of the children that have ended
        int runnable = 0;          ///< threads
        bool is_stopped = false;
        std::int64_t pages_read = 0;  ///< from disk or swap
    };

    /// Of the processes that it has now.
    explicit SessionWatch(pid_t session);

    Figures read() const;

    /// How long each of its living threads, and the calling one, has waited for a core in all.
    std::map<fs::path, Seconds> queued() const;

private:
    std::vector<fs::path> processes_;
};

/// Counts a session's time as an idle machine would have taken it. Computing and sleeping count. Waiting for
/// a core or for swap does not, nor does being suspended, so a limit on this time means the same under any
/// load.
class WorkClock {
public:
    WorkClock(pid_t session, Seconds limit) : session_(session), limit_(limit) {}

    /// To be asked many times a second. Throws EnvironmentError if the session has been starved for many
    /// times the limit.
    bool has_run_out();

private:
    using Clock = std::chrono::steady_clock;

    Seconds worked_since(const SessionWatch::Figures& now) const;

    pid_t session_;
    Seconds limit_;
    Clock::time_point asked_ = Clock::now();
    Seconds elapsed_{};
    Seconds unsampled_{};
    Seconds worked_{};
    std::optional<SessionWatch::Figures> sample_;
};

}  // namespace evokernel
