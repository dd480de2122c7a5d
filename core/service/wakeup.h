#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>

namespace evokernel {

/// The one thing that an engine's thread waits on. A reply, a host's news and a command each notify it, from
/// any thread. Copies share one state.
class Wakeup {
public:
    void notify() const {
        const std::scoped_lock lock(state_->mutex);
        state_->is_due = true;
        state_->changed.notify_one();
    }

    /// Returns at once if there was a `notify` since the last wait, and also when `stop` is requested.
    void wait(const std::stop_token& stop) const {
        std::unique_lock lock(state_->mutex);
        state_->changed.wait(lock, stop, [this] { return std::exchange(state_->is_due, false); });
    }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable_any changed;
        bool is_due = false;
    };
    std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace evokernel
