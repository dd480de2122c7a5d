#pragma once

#include <functional>

#include "core/domain/json.h"
#include "core/execute/remote/slurm.h"

namespace evokernel {

/// A worker for one device of a host, and the way to it. One thread uses it.
class Link {
public:
    using Tell = std::function<void(const std::string&)>;

    /// `device` is empty if the host, or Slurm, chooses. `note` is told of long waits.
    Link(Shell& shell, std::string device, Tell note);
    Link(const Link&) = delete;
    ~Link() { close(); }

    /// "rack, device 1".
    std::string name() const;

    bool is_open_for(std::string_view target) const;

    /// Starts the worker, with all that `target` needs, queueing and installing as need be. Throws Lost, or
    /// EnvironmentError where trying again would not help.
    void open(std::string_view target);

    /// The order's result. Throws what the worker did, or Lost.
    Json ask(const Json& order, const Tell& activity);

    /// Ends the worker, and gives up the allocation.
    void close();

private:
    Shell::Arguments command(const Shell::Arguments& flags) const;
    Json await(const char* key, const Tell& activity);

    Shell& shell_;
    std::string device_;
    Tell note_;
    bool has_emulator_ = false;
    std::optional<Allocation> allocation_;
    std::optional<Process> worker_;
};

/// The devices for which a host gets a link each.
std::vector<std::string> devices_of(const Host& host);

}  // namespace evokernel
