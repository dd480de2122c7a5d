#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/child.h"

namespace evokernel {

using Seconds = std::chrono::duration<double>;

/// Throws Cancelled if `stop` is requested meanwhile.
void pause_for(Seconds time, const std::stop_token& stop);

/// A child process with a line-based channel on its descriptor 3. Its whole group ends with this object.
/// Waits throw Cancelled when `stop` is requested.
class Process {
public:
    Process(const Command& command, std::stop_token stop);
    Process(Process&&) noexcept = default;
    Process& operator=(Process&&) = delete;
    ~Process();

    void send_line(std::string_view line);

    /// The next line on the channel; nothing if the child closed it or the time ran out.
    std::optional<std::string> read_line(Seconds limit);

    /// The exit status, or 128 plus the signal; nothing if the time ran out.
    std::optional<int> wait(Seconds limit);

    bool timed_out() const { return timed_out_; }

    /// The session that the child and its descendants are in; 0 once they have ended.
    pid_t session() const { return child_.session(); }

    /// What the child has printed, up to a limit.
    const std::string& output() const { return output_; }
    void clear_output() { output_.clear(); }

private:
    template <class Done>
    void pump_until(Seconds limit, Done done);

    Child child_;
    std::stop_token stop_;
    Descriptor channel_;
    Descriptor output_pipe_;
    std::string received_;
    std::string output_;
    bool timed_out_ = false;
    std::vector<std::string> arguments_;  ///< kept only for a witness
};

/// While it exists, it is told of each process of this thread that ends: its command line and its output.
class ProcessWitness {
public:
    using Tell = std::function<void(const std::vector<std::string>& arguments, const std::string& output)>;

    explicit ProcessWitness(Tell tell);
    ProcessWitness(const ProcessWitness&) = delete;
    ~ProcessWitness();
};

}  // namespace evokernel
