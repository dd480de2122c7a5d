#include "ui/session/session.h"

#include <QDeadlineTimer>
#include <QTimer>

#include "core/base/overloaded.h"
#include "core/workspace/outline.h"

namespace evokernel::ui {
namespace {

/// After this many milliseconds of events, the window gets a turn.
constexpr int kLongestDelivery = 8;

/// Among the edits: the part whose prompt awaits the user's reply.
constexpr auto kHandedPart = "handed-part";

}  // namespace

Session::Session(const EngineOptions& options)
    : workspace_(options.workspace),
      configuration_{.options = options},
      service_(options, std::bind_front(&Session::receive, this)) {}

void Session::post(EngineCommand command) {
    service_.post(command);
    const auto expect = [this](auto& field, auto& value) {
        ++unconfirmed_configurations_;
        field = std::move(value);
        publish(configuration_);
    };
    const Overloaded anticipate{
        [&](commands::Configure& change) { expect(configuration_.settings, change.settings); },
        [&](commands::ChooseGenerators& choice) { expect(configuration_.options, choice.options); },
        [&](commands::HoldPrompts& hold) { expect(configuration_.holds_prompts, hold.holds); },
        [&](commands::SetWishes& set) {
            wishes_[set.problem] = set.wishes;
            ++unconfirmed_wishes_[set.problem];
            publish(TaskChanged{row_of(set.problem)});
        },
        [&](commands::Stop&) {
            is_adding_task_ = false;
            debugging.end();
        },
        [&](commands::AddTask&) { is_adding_task_ = true; },
        [&](commands::ReviseTask&) { is_adding_task_ = true; },
        [&](commands::HandToModel& hand) { keep_edit(kHandedPart, hand.commit + " " + hand.part); },
        [&](commands::Steer& steer) {
            if (memory_.find(steer.item) == nullptr) return;
            MemoryRow row = *memory_.find(steer.item);
            row.item.steer({steer.steering, steer.reach});
            take(events::MemoryChanged{{row}});
        },
        [](auto&) {}};
    std::visit(anticipate, command);
    publish(CommandPosted{});
}

void Session::forget(const QObject* asker) {
    std::erase_if(awaited_, [&](const auto& each) {
        if (each.second.asker == asker) service_.forget(each.first);
        return each.second.asker == asker;
    });
}

/// The one member that is called on the service's threads.
void Session::receive(Event event) {
    const std::scoped_lock lock(inbox_mutex_);
    // An answer does not wait for a large memory to load.
    const bool is_answer = std::holds_alternative<events::Answered>(event);
    inbox_.insert(is_answer ? inbox_.begin() : inbox_.end(), std::move(event));
    if (!std::exchange(is_delivering_, true))
        QMetaObject::invokeMethod(this, &Session::deliver, Qt::QueuedConnection);
}

void Session::deliver() {
    for (const QDeadlineTimer turn(kLongestDelivery); !turn.hasExpired();) {
        std::unique_lock lock(inbox_mutex_);
        is_delivering_ = !inbox_.empty();
        if (!is_delivering_) return;
        auto event = std::move(inbox_.front());
        inbox_.pop_front();
        lock.unlock();
        take(std::move(event));
    }
    QTimer::singleShot(1, this, &Session::deliver);
}

void Session::take(Event event) try {
    using namespace events;
    const auto call_named = [this](const std::string& name) {
        return std::ranges::find(calls_, name, &Call::call);
    };
    const Overloaded apply{
        [&](Opened& opened) {
            workspace_ = opened.workspace;
            is_open_ = true;
            is_read_only_ = opened.is_read_only;
            for (auto& record : std::exchange(opened.problems, {})) keep(std::move(record));
            look_for_obstacles();
            if (unconfirmed_configurations_ <= 0) hand_part_again();
        },
        [&](Wished& wished) {
            auto& unconfirmed = unconfirmed_wishes_[wished.problem];
            unconfirmed = std::max(unconfirmed - 1, 0);
            if (unconfirmed == 0) wishes_[wished.problem] = wished.wishes;
            if (rows_.contains(wished.problem)) publish(TaskChanged{row_of(wished.problem)});
        },
        [&](ProblemStopped& stopped) {
            stop_reasons_[stopped.problem] = stopped.reason;
            publish(TaskChanged{row_of(stopped.problem)});
        },
        [&](Failure&) { is_adding_task_ = false; },
        [&](EditsLoaded& loaded) { edits_ = loaded.edits; },
        [&](ProblemAdded& added) {
            is_adding_task_ = false;
            keep(added.record);
            look_for_obstacles();
        },
        [&](AttemptRecorded& recorded) { keep(recorded.attempt); },
        [&](BaselineMeasured& timed) { problems_[row_of(timed.baseline.problem)].baseline = timed.baseline; },
        [&](MemoryChanged& changed) { keep(changed); },
        [&](Guided& guided) { guidance_[guided.problem] = guided; },
        [&](Configured& configured) {
            // It is stale if the user has asked for another change since.
            if (--unconfirmed_configurations_ <= 0) configuration_ = configured;
            if (is_open_ && unconfirmed_configurations_ == 0) hand_part_again();
            if (!is_open_) configuration_.settings = configured.settings;
        },
        [&](StateChanged& changed) {
            state_ = changed.state;
            if (state_ == RunState::Idle) calls_.clear();
            if (state_ == RunState::Idle || state_ == RunState::Paused) keep_edit(kHandedPart, std::nullopt);
        },
        [&](Prompted& prompted) {
            const auto call = call_named(prompted.call);
            (call == calls_.end() ? calls_.emplace_back() : *call) = {prompted};
        },
        [&](ReplyGrew& grew) {
            if (const auto call = call_named(grew.call); call != calls_.end()) call->reply += grew.piece;
        },
        [&](CallEnded& ended) {
            usage_ += ended.usage;
            keep_edit(kHandedPart, std::nullopt);
            if (const auto call = call_named(ended.call); call != calls_.end()) calls_.erase(call);
        },
        [&](Answered& answered) {
            const auto awaited = awaited_.extract(answered.ticket);
            if (awaited && awaited.mapped().asker) awaited.mapped().then(answered.request);
        },
        [](auto&) {}};
    std::visit(apply, event);
    std::visit([this](const auto& each) { publish(each); }, event);
} catch (const Error& error) {
    fail(error.what());
}

void Session::keep(ProblemRecord record) {
    const int row = static_cast<int>(problems_.size());
    if (!rows_.emplace(record.problem.id, row).second) return;
    for (auto& attempt : record.attempts) {
        places_[attempt.commit] = {row, attempt.number - 1};
        if (!attempt.is_outline) attempt = outline_of(attempt);
    }
    best_.push_back(record.best() == nullptr ? -1 : record.best()->number - 1);
    problems_.push_back(std::move(record));
}

void Session::keep(const Attempt& attempt) {
    const int row = row_of(attempt.problem);
    stop_reasons_.erase(attempt.problem);
    problems_[row].attempts.push_back(outline_of(attempt));
    places_[attempt.commit] = {row, attempt.number - 1};
    if (const auto* best = problems_[row].best()) best_[row] = best->number - 1;
}

void Session::keep(events::MemoryChanged& changed) {
    memory_.begin_news();
    for (auto& row : std::exchange(changed.rows, {})) {
        const auto& item = memory_.at(memory_.put(std::move(row), changed.is_news)).item;
        if (!changed.is_news) continue;
        for (const int position : memory_.positions_of(item.id)) publish(MemoryRowChanged{position});
    }
    for (const auto& item : changed.removed) {
        for (const int position : memory_.remove(item)) publish(MemoryRowChanged{position});
    }
}

/// Once, on opening, and only where that calls no model.
void Session::hand_part_again() {
    if (std::exchange(has_looked_for_handed_part_, true) || is_read_only_) return;
    const auto handed = qt(edit(kHandedPart).value_or(""));
    const bool asks_user = !configuration_.refines_by_prompt ? !configuration_.drafts_by_prompt
                                                             : configuration_.refiner == "exchange";
    if (!handed.isEmpty() && asks_user && !configuration_.holds_prompts)
        post(commands::HandToModel{handed.section(' ', 0, 0).toStdString(),
                                   handed.section(' ', 1).toStdString()});
}

void Session::look_for_obstacles() {
    requests::DraftObstacles request;
    std::vector<std::string> asked;
    for (std::size_t row = 0; row < problems_.size(); ++row) {
        const auto& problem = problems_[row].problem;
        if (best_[row] >= 0 || draft_obstacles_.contains(problem.id)) continue;
        request.problems.push_back(problem);
        asked.push_back(problem.id);
    }
    if (asked.empty()) return;
    ask(std::move(request), this, [this, asked](requests::DraftObstacles& found) {
        for (const auto& problem : asked) {
            draft_obstacles_[problem] = found.obstacles[problem];
            publish(TaskChanged{row_of(problem)});
        }
    });
}

const TaskWishes& Session::wishes(const std::string& problem) const {
    static const TaskWishes none;
    const auto found = wishes_.find(problem);
    return found == wishes_.end() ? none : found->second;
}

int Session::budget_of(const std::string& problem) const {
    return wishes(problem).budget.value_or(configuration_.settings.method.budget);
}

void Session::wish(const std::string& problem, const std::function<void(TaskWishes&)>& change) {
    auto changed = wishes(problem);
    change(changed);
    if (changed != wishes(problem)) post(commands::SetWishes{problem, std::move(changed)});
}

std::string Session::remark_on(int problem) const {
    const auto& id = problems_[problem].problem.id;
    const auto obstacle = draft_obstacles_.find(id);
    if (best_[problem] < 0 && !configuration_.drafts_by_prompt && obstacle != draft_obstacles_.end() &&
        !obstacle->second.empty())
        return "cannot be drafted: " + obstacle->second;
    return stop_reasons_.contains(id) ? stop_reasons_.at(id) : "";
}

std::optional<QString> Session::obstacle_to_writing() const {
    if (!is_open_) return "No workspace is open.";
    if (is_read_only_) return "This workspace is read-only.";
    return std::nullopt;
}

std::optional<Place> Session::find(const std::string& commit) const {
    return places_.contains(commit) ? std::optional(places_.at(commit)) : std::nullopt;
}

bool Session::is_failure(const events::ProblemStopped& stopped) const {
    const int row = row_of(stopped.problem);
    const bool was_one_step = state_ == events::RunState::Pausing;
    return stopped.cause == StopCause::Fault || was_one_step ||
           (best_[row] < 0 && row == selection.place().problem);
}

const std::string& Session::target() const {
    return selection.problem() != nullptr ? selection.problem()->problem.target
                                          : configuration_.settings.target;
}

std::optional<std::string> Session::edit(const std::string& name) const {
    return edits_.contains(name) ? std::optional(edits_.at(name)) : std::nullopt;
}

void Session::keep_edit(const std::string& name, std::optional<std::string> text) {
    if (text == edit(name)) return;
    edits_.erase(name);
    if (text) edits_[name] = *text;
    service_.ask(0, requests::KeepEdit{name, std::move(text)});
}

}  // namespace evokernel::ui
