#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/base/descriptor.h"
#include "core/base/files.h"

// A window holds the writer's lock for hours, and lends it to commands that need it for a moment.
namespace evokernel {

class LockLender {
public:
    /// `on_wanted` is called on another thread. A lender must be the workspace's writer.
    LockLender(const fs::path& workspace, std::function<void()> on_wanted);

    bool is_wanted() const { return is_wanted_; }

    /// Waits until nobody has borrowed the lock. Nobody can while the result lasts. Throws Cancelled.
    Descriptor await_return(const std::stop_token& stop);

private:
    fs::path folder_;
    Descriptor offer_;
    std::atomic<bool> is_wanted_ = false;
    std::jthread watcher_;
};

/// If a lender has the workspace, waits until it has let go, which it does while the result lasts.
/// `on_waiting` is called if that takes a while. Throws Cancelled.
Descriptor borrow_writer_lock(const fs::path& workspace, const std::stop_token& stop,
                              const std::function<void()>& on_waiting);

}  // namespace evokernel
