#include "ui/session/debugging.h"

#include "core/backend/target.h"
#include "ui/session/session.h"

namespace evokernel::ui {

Debugging::Debugging(Session& session) : session_(session) {
    session.on<Selected, EditChanged>(this, [this] { end(); });
}

std::optional<QString> Debugging::obstacle_to_starting() const {
    if (!session_.work.exists()) return "Select an attempt first.";
    if (find_target(session_.target()).emulator == nullptr)
        return "Only a kernel on the emulator can be paused. Here, printf shows in Output.";
    return is_moving_ ? obstacle_to_stepping() : std::nullopt;
}

std::optional<QString> Debugging::obstacle_to_stepping() const {
    if (is_moving_) return "The kernel is on its way to the next pause.";
    if (!state_) return "No kernel is paused. Choose Debug first.";
    return std::nullopt;
}

void Debugging::resume() {
    if (state_) return step(DebugMove::Kind::Continue);
    send({session_.work.specimen(session_.work.source()), {.breakpoints = breakpoints}});
}

void Debugging::step(DebugMove::Kind kind, std::uint64_t call) {
    send({.move = {kind, stays_on_core, breakpoints, call}});
}

void Debugging::go_to_writer(const TensorByte& byte) {
    send({.specimen = session_.work.specimen(session_.work.source()), .writer_of = byte});
}

void Debugging::send(requests::Debug request) {
    session_.selection.set_following(false);
    is_moving_ = true;
    session_.ask(std::move(request), this, [this](requests::Debug& answer) {
        is_moving_ = false;
        state_ = std::move(answer.state);
        session_.publish(DebuggingChanged{});
        if (state_) return session_.publish(PanelWanted{"editor", state_->line.line, state_->line.file});
        session_.fail(qt("The kernel cannot be paused: " + answer.failure));
    });
    session_.publish(DebuggingChanged{});
    session_.publish(PanelWanted{"debugger"});
}

void Debugging::end() {
    if (!is_active()) return;
    is_moving_ = false;
    state_.reset();
    session_.ask(requests::EndDebugging{}, this, [](auto&) {});
    session_.publish(DebuggingChanged{});
}

}  // namespace evokernel::ui
