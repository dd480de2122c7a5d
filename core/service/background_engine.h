#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "core/service/commands.h"
#include "core/service/events.h"
#include "core/service/wakeup.h"

namespace evokernel {

class Engine;
class LockLender;
class Records;
class SavedSteering;

/// An engine on a thread of its own, from which `sink` is called. Destroying it ends the attempt in hand at
/// once. A workspace that cannot be written is opened for looking and exporting.
class BackgroundEngine {
public:
    BackgroundEngine(EngineOptions options, EventSink sink);

    /// Adding tasks and running them keep their order. Requests come after those, and all else goes ahead.
    void post(EngineCommand command);

    /// Drops a request that is still waiting.
    void forget(int ticket);

private:
    void serve(const std::stop_token& closing);
    void work(Engine& engine, const std::stop_token& stop);
    void browse(bool is_first, const std::stop_token& stop);
    void answer(commands::Ask ask, const Records& records, Engine* engine) const;
    bool must_make_way() const;
    void make_way(Engine& engine);
    void configured(Engine& engine) const;
    void hold_pending(Engine& engine);
    void save_pending(Engine& engine);
    void keep_last_wishes(Engine& engine);
    std::optional<EngineCommand> next_command(const std::stop_token& stop);
    void carry_out(Engine& engine, const EngineCommand& command, const std::stop_token& stop);
    void add_task(Engine& engine, const commands::AddTask& add);
    void choose_generators(Engine& engine, const commands::ChooseGenerators& choice);
    void deliver(const Records& records, const commands::Export& order, const std::stop_token& stop) const;
    void deliver(const Records& records, const commands::ExportSeveral& several,
                 const std::stop_token& stop) const;
    void set_state(events::RunState state);

    EventSink sink_;
    EngineOptions options_;  ///< the engine thread's own, as is all up to `wakeup_`
    events::RunState state_ = events::RunState::Idle;
    events::RunState resting_state_ = events::RunState::Idle;  ///< once there is nothing more to do
    bool has_work_ = false;
    std::shared_ptr<SavedSteering> saved_steering_;
    bool has_pending_changed_ = false;
    std::string alone_;  ///< the one problem that is being run, if it is only one
    std::shared_ptr<LockLender> lender_;
    std::vector<std::function<void(Records&)>> errands_;  ///< that wait until no attempt is in hand
    bool resumes_ = false;                                ///< once it has made way

    Wakeup wakeup_;
    std::mutex mutex_;  ///< guards the next four
    std::deque<EngineCommand> urgent_;
    std::deque<EngineCommand> queued_;
    std::deque<EngineCommand> asked_;
    std::stop_source work_stop_;
    std::jthread thread_;  ///< last, so that it is joined before the rest goes
};

}  // namespace evokernel
