#pragma once

#include <QObject>
#include <QUndoStack>

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "core/service/background_engine.h"
#include "ui/memory_bank.h"

namespace evokernel {
class Workspace;
}

namespace evokernel::ui {

/// One row of the attempts tree: a problem, or one of its attempts.
struct Place {
    int problem = -1;
    int attempt = -1;

    bool operator==(const Place&) const = default;
};

/// A call to a model that is under way.
struct Call : events::Prompted {
    std::string reply;
};

/// A point of an item's value over time.
struct ValueStep {
    std::string commit;
    ValueUpdate update;
    double q = 0;  ///< after it
};

/// The window's side of the engine: outlines of its records, kept up by events, and the one selection that
/// drives every panel. Details come from the workspace itself, so that nothing waits for the engine's thread.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(const EngineOptions& options);
    ~Session() override;

    void post(EngineCommand command) { engine_.post(std::move(command)); }

    /// Adds a task, and selects it unless the user has moved on by then.
    void add_task(const commands::AddTask& task);

    /// Makes one attempt at the selected problem, and selects it unless the user has moved on by then.
    void step();

    bool is_open() const { return archive_ != nullptr; }

    /// Why nothing can be changed, if that is so.
    std::optional<QString> obstacle_to_writing() const;
    const fs::path& workspace() const { return workspace_; }
    events::RunState state() const { return state_; }
    const Usage& usage() const { return usage_; }
    const std::vector<Call>& calls() const { return calls_; }

    const events::Configured& configuration() const { return configuration_; }
    void configure(const Settings& settings);
    void choose_crew(const EngineOptions& options);
    void hold_prompts(bool holds);

    const std::deque<ProblemRecord>& problems() const { return problems_; }
    const Attempt& outline(Place place) const { return problems_[place.problem].attempts[place.attempt]; }
    Attempt whole(Place place);
    std::optional<Place> find(const std::string& commit) const;
    Place best_of(int problem) const { return {problem, best_[problem]}; }
    int row_of(const std::string& problem) const;

    /// What waits for the selected problem's next attempt.
    events::Guided guidance() const;

    Place selection() const { return selection_; }
    const ProblemRecord* selected_problem() const;
    const Attempt* selected_attempt() const { return selected_ ? &*selected_ : nullptr; }

    /// The selected problem's, or the workspace's default.
    const std::string& target() const;
    void select(Place place);

    /// Selects as a user does, which ends following.
    void go_to(Place place);

    /// While following, the selection moves to each new attempt of the selected problem.
    bool is_following() const { return is_following_; }
    void set_following(bool following);

    const MemoryBank& memory() const { return memory_; }
    const std::string& selected_item() const { return selected_item_; }
    void select_item(const std::string& item);
    MemoryItem whole(const MemoryItem& item);
    std::vector<ValueStep> history_of(const MemoryRow& row);

    /// These can be undone.
    void steer(const std::string& item, Steering steering);
    void put_item(const MemoryItem& item);
    QUndoStack& undo_stack() { return undo_stack_; }

signals:
    void opening();
    void opened();
    void configured();
    void problem_coming(int problem);
    void problem_added(int problem);
    void problem_changed(int problem);
    void attempt_coming(evokernel::ui::Place place);
    void attempt_listed();  ///< before anything else has changed with it
    void attempt_added(evokernel::ui::Place place);
    void edit_verified(const evokernel::Attempt& attempt);
    void compiled(const evokernel::events::Compiled& result);
    void guidance_changed();
    void calls_changed();
    void reply_grew(const std::string& call, const QString& piece);
    void memory_loaded();
    void memory_row_changed(int position);
    void memory_changed();
    void selection_changed();
    void item_selected();
    void following_changed(bool following);
    void state_changed();
    void activity_changed(const QString& text);
    void search_ended(const QString& reason);
    void logged(const QString& line);
    void announced(const QString& message);
    void failed(const QString& message);

    /// Asks the window to bring a panel forward, and that panel to show one of its lines.
    void panel_wanted(const QString& name, int line = 0);

private:
    void receive(const Event& event);
    void deliver();
    void handle(events::Opened& event);
    void handle(events::ProblemAdded& event);
    void handle(events::Activity& event);
    void handle(events::AttemptRecorded& event);
    void handle(events::MemoryChanged& event);
    void handle(events::BaselineMeasured& event);
    void handle(events::ProblemStopped& event);
    void handle(events::Note& event);
    void handle(events::CallFailed& event);
    void handle(events::Halted& event);
    void handle(events::Failure& event);
    void handle(events::StateChanged& event);
    void handle(events::Prompted& event);
    void handle(events::ReplyGrew& event);
    void handle(events::CallEnded& event);
    void handle(events::Guided& event);
    void handle(events::Configured& event);
    void handle(events::Compiled& event);
    void keep(ProblemRecord record);
    void log(int problem, std::string_view text);
    void fail(std::string_view message);

    fs::path workspace_;
    std::unique_ptr<Workspace> archive_;
    bool is_read_only_ = false;
    events::Configured configuration_;
    int unconfirmed_configurations_ = 1;  ///< the first comes with the opening
    events::RunState state_ = events::RunState::Idle;
    Usage usage_;
    std::vector<Call> calls_;

    std::deque<ProblemRecord> problems_;
    std::vector<int> best_;  ///< each problem's attempt, or -1
    std::unordered_map<std::string, int> rows_;
    std::unordered_map<std::string, Place> places_;
    std::map<std::string, events::Guided> guidance_;
    MemoryBank memory_;
    QUndoStack undo_stack_;

    Place selection_;
    std::optional<Attempt> selected_;
    std::string selected_item_;
    bool is_following_ = true;
    bool awaits_step_ = false;
    bool awaits_task_ = false;

    std::mutex inbox_mutex_;
    std::deque<Event> inbox_;  ///< all that the two threads share
    bool is_delivering_ = false;
    BackgroundEngine engine_;  ///< last, so that its thread ends first
};

}  // namespace evokernel::ui
