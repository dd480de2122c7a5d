#pragma once

#include <QObject>

#include "core/service/requests.h"

namespace evokernel::ui {

class Session;

/// The paused kernel is moving, has paused again, or is gone.
struct DebuggingChanged {};

/// The working copy, paused on the emulator. It ends when that is edited, or another kernel is selected.
class Debugging : public QObject {
public:
    explicit Debugging(Session& session);

    /// Null unless a kernel is paused.
    const DebugState* state() const { return state_.get(); }
    bool is_moving() const { return is_moving_; }
    bool is_active() const { return is_moving_ || state_; }

    std::optional<QString> obstacle_to_starting() const;
    std::optional<QString> obstacle_to_stepping() const;

    /// Starts if nothing is paused.
    void resume();
    void step(DebugMove::Kind kind, std::uint64_t call = 0);
    void go_to_writer(const TensorByte& byte);
    void end();

    std::vector<SourceLine> breakpoints;
    bool stays_on_core = false;

private:
    void send(requests::Debug request);

    Session& session_;
    std::shared_ptr<const DebugState> state_;
    bool is_moving_ = false;
};

}  // namespace evokernel::ui
