#pragma once

#include <QPointer>

#include "core/service/service.h"
#include "ui/session/debugging.h"
#include "ui/session/event_bus.h"
#include "ui/session/kernel_parts.h"
#include "ui/session/memory_bank.h"
#include "ui/session/memory_edits.h"
#include "ui/session/selection.h"
#include "ui/session/working_copy.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {

/// Asks the window to bring a panel forward, and that panel to show one of its lines.
struct PanelWanted {
    QString name;
    int line = 0;
    std::string file;  ///< of the kernel, or of the manual
};

/// The user has asked the engine for something.
struct CommandPosted {};

/// Why a control did nothing.
struct Hint {
    QString text;
};

/// What a task's row says has changed.
struct TaskChanged {
    int problem = 0;
};

/// One for each row of an events::MemoryChanged that is news, ahead of that event.
struct MemoryRowChanged {
    int position = 0;
};

/// A call to a model that is under way.
struct Call : events::Prompted {
    std::string reply;

    bool needs_person() const { return is_held || awaits_person; }
};

/// The window's side of the service. It keeps a copy of what the events say, with attempts in outline, and
/// then publishes each. By then the copy has taken the lists out of Opened and MemoryChanged.
class Session : public EventBus {
public:
    explicit Session(const EngineOptions& options);

    /// A change of configuration or steering shows at once, since the engine may be busy for seconds.
    void post(EngineCommand command);

    /// Calls `then` with the answer, unless `asker` has gone or asked again by then.
    template <class Request, class Then>
    void ask(Request request, const QObject* asker, const Then& then) {
        forget(asker);
        awaited_[++tickets_] = {asker, [then](requests::Any& answer) { then(std::get<Request>(answer)); }};
        service_.ask(tickets_, std::move(request));
    }
    void forget(const QObject* asker);
    bool awaits_answer() const { return !awaited_.empty(); }

    void fail(const QString& message) { publish(events::Failure{message.toStdString()}); }
    void announce(const QString& result) { publish(events::Note{result.toStdString(), true}); }

    bool is_adding_task() const { return is_adding_task_; }
    bool is_open() const { return is_open_; }
    std::optional<QString> obstacle_to_writing() const;
    const fs::path& workspace() const { return workspace_; }
    const events::Configured& configuration() const { return configuration_; }
    events::RunState state() const { return state_; }
    const Usage& usage() const { return usage_; }
    const std::vector<Call>& calls() const { return calls_; }
    bool waits_for_user() const { return std::ranges::any_of(calls_, &Call::needs_person); }
    const MemoryBank& memory() const { return memory_; }

    const std::deque<ProblemRecord>& problems() const { return problems_; }
    int row_of(const std::string& problem) const { return rows_.at(problem); }
    std::string label_of(const std::string& problem) const {
        return problems_[row_of(problem)].problem.label();
    }
    const Attempt& outline(Place place) const { return problems_[place.problem].attempts[place.attempt]; }
    std::optional<Place> find(const std::string& commit) const;
    Place best_of(int problem) const { return {problem, best_[problem]}; }
    const events::Guided& guidance(const std::string& problem) { return guidance_[problem]; }

    const TaskWishes& wishes(const std::string& problem) const;
    int budget_of(const std::string& problem) const;

    /// Posts the problem's wishes as `change` leaves them.
    void wish(const std::string& problem, const std::function<void(TaskWishes&)>& change);

    /// Why the built-in generator cannot draft a problem that has no kernel, or else why its last run ended.
    std::string remark_on(int problem) const;

    /// Whether the user is left without what they asked for.
    bool is_failure(const events::ProblemStopped& stopped) const;

    /// The selected problem's, or the workspace's default.
    const std::string& target() const;

    /// Text that is not verified or sent yet, by the commit or the prompt that was edited. No text drops it.
    std::optional<std::string> edit(const std::string& name) const;
    bool has_edit(const std::string& name) const { return edits_.contains(name); }
    void keep_edit(const std::string& name, std::optional<std::string> text);

    /// What was last asked for in the dialog that edits a task, by its problem, until that has loaded.
    std::map<std::string, commands::ReviseTask> revisions;

    Selection selection{*this};
    KernelParts parts{*this};
    WorkingCopy work{*this};
    Debugging debugging{*this};
    MemoryEdits memory_edits{*this};

private:
    struct Awaited {
        QPointer<const QObject> asker;
        std::function<void(requests::Any&)> then;
    };

    void receive(Event event);
    void deliver();
    void take(Event event);
    void keep(ProblemRecord record);
    void keep(const Attempt& attempt);
    void keep(events::MemoryChanged& changed);
    void look_for_obstacles();
    void hand_part_again();

    fs::path workspace_;
    bool is_open_ = false;
    bool is_adding_task_ = false;
    bool has_looked_for_handed_part_ = false;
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
    std::map<std::string, TaskWishes> wishes_;
    std::map<std::string, int> unconfirmed_wishes_;
    std::map<std::string, std::string> draft_obstacles_;  ///< empty for a problem that has none
    std::map<std::string, std::string> stop_reasons_;
    std::map<std::string, std::string> edits_;
    MemoryBank memory_;

    int tickets_ = 0;
    std::map<int, Awaited> awaited_;
    std::mutex inbox_mutex_;
    std::deque<Event> inbox_;  ///< all that the threads share
    bool is_delivering_ = false;
    Service service_;  ///< last, so that its threads end first
};

}  // namespace evokernel::ui
