#include <QElapsedTimer>
#include <QTimer>

#include "core/service/explanation.h"
#include "core/workspace/outline.h"
#include "core/workspace/workspace.h"
#include "ui/parts/text.h"
#include "ui/session.h"

namespace evokernel::ui {
namespace {

/// After this many milliseconds of events, the window gets a turn.
constexpr int kLongestDelivery = 8;

}  // namespace

/// The one member that is called on the engine's thread.
void Session::receive(const Event& event) {
    auto copy = event;
    const std::scoped_lock lock(inbox_mutex_);
    inbox_.push_back(std::move(copy));
    if (!std::exchange(is_delivering_, true))
        QMetaObject::invokeMethod(this, &Session::deliver, Qt::QueuedConnection);
}

void Session::deliver() {
    QElapsedTimer timer;
    for (timer.start(); !timer.hasExpired(kLongestDelivery);) {
        std::unique_lock lock(inbox_mutex_);
        is_delivering_ = !inbox_.empty();
        if (!is_delivering_) return;
        auto event = std::move(inbox_.front());
        inbox_.pop_front();
        lock.unlock();
        try {
            std::visit([this](auto& each) { handle(each); }, event);
        } catch (const Error& error) {
            fail(error.what());
        }
    }
    QTimer::singleShot(1, this, &Session::deliver);
}

void Session::log(int problem, std::string_view text) {
    emit logged(qformat("{}: {}", problems_[problem].problem.label(), text));
}

void Session::fail(std::string_view message) {
    emit logged(qt(message));
    emit failed(qt(message));
}

void Session::keep(ProblemRecord record) {
    const int row = static_cast<int>(problems_.size());
    rows_[record.problem.id] = row;
    for (auto& attempt : record.attempts) {
        places_[attempt.commit] = {row, attempt.number - 1};
        if (!attempt.is_outline) attempt = outline_of(attempt);
    }
    best_.push_back(record.best() == nullptr ? -1 : record.best()->number - 1);
    problems_.push_back(std::move(record));
}

void Session::handle(events::Opened& event) {
    workspace_ = event.workspace;
    is_read_only_ = event.is_read_only;
    archive_ = std::make_unique<Workspace>(workspace_, Workspace::Access::Read);
    emit opening();
    for (auto& record : event.problems) keep(std::move(record));
    emit opened();
    if (!problems_.empty()) select(best_of(0));
}

void Session::handle(events::ProblemAdded& event) {
    const auto problem = event.record.problem.id;
    if (!rows_.contains(problem)) {
        const int row = static_cast<int>(problems_.size());
        emit problem_coming(row);
        keep(std::move(event.record));
        emit problem_added(row);
        for (const auto& warning : problems_[row].problem.warnings) log(row, "warning: " + warning);
    }
    if (!std::exchange(awaits_task_, false) && selection_.problem >= 0) return;
    select(best_of(row_of(problem)));
    if (selection_.attempt < 0) set_following(true);
}

void Session::handle(events::Activity& event) { emit activity_changed(qt(event.text)); }

void Session::handle(events::AttemptRecorded& event) {
    const auto& attempt = event.attempt;
    const Place place{row_of(attempt.problem), attempt.number - 1};
    auto& record = problems_[place.problem];
    emit attempt_coming(place);
    record.attempts.push_back(outline_of(attempt));
    places_[attempt.commit] = place;
    emit attempt_listed();
    if (record.best() != nullptr) best_[place.problem] = record.best()->number - 1;
    emit attempt_added(place);
    log(place.problem, fmt::format("#{} {}. {}", attempt.number, describe_result(attempt.verdict),
                                   attempt.candidate.summary));
    if (attempt.by_hand()) emit edit_verified(attempt);
    const bool was_asked_for = selection_ == Place{place.problem, attempt.redoes - 1} && attempt.redoes > 0;
    const bool was_stepped = !attempt.by_hand() && std::exchange(awaits_step_, false);
    if (was_asked_for || ((was_stepped || is_following_) && place.problem == selection_.problem))
        select(place);
}

void Session::handle(events::MemoryChanged& event) {
    memory_.begin_news();
    for (auto& row : event.rows) {
        const int position = memory_.put(std::move(row), event.is_news);
        if (!event.is_news) continue;
        emit memory_row_changed(position);
        for (const int other : memory_.positions_of(memory_.at(position).item.id)) {
            if (other != position) emit memory_row_changed(other);
        }
    }
    if (event.is_news)
        emit memory_changed();
    else
        emit memory_loaded();
}

void Session::handle(events::BaselineMeasured& event) {
    const int row = row_of(event.baseline.problem);
    problems_[row].baseline = event.baseline;
    emit problem_changed(row);
    log(row, describe_baseline(event.baseline));
}

void Session::handle(events::ProblemStopped& event) {
    const int row = row_of(event.problem);
    const bool was_one_step = state_ == events::RunState::Pausing;
    if (event.cause == StopCause::Fault || was_one_step || (best_[row] < 0 && row == selection_.problem))
        return fail(problems_[row].problem.label() + ": " + event.reason);
    log(row, event.reason);
    emit search_ended(qformat("{}: {}", problems_[row].problem.label(), event.reason));
    if (is_following_ && row == selection_.problem) select(best_of(row));
}

void Session::handle(events::Note& event) {
    emit logged(qt(event.text));
    if (event.is_result) emit announced(qt(event.text));
}

void Session::handle(events::CallFailed& event) {
    log(row_of(event.problem), "no attempt: " + event.message);
}

void Session::handle(events::Halted& event) { fail("The run is paused: " + event.cause); }

void Session::handle(events::Failure& event) { fail(event.message); }

void Session::handle(events::StateChanged& event) {
    state_ = event.state;
    if (state_ == events::RunState::Idle && !calls_.empty()) {
        calls_.clear();
        emit calls_changed();
    }
    emit state_changed();
}

void Session::handle(events::Prompted& event) {
    auto call = std::ranges::find(calls_, event.call, &Call::call);
    if (call == calls_.end()) call = calls_.emplace(call);
    *call = {std::move(event)};
    emit calls_changed();
}

void Session::handle(events::ReplyGrew& event) {
    const auto call = std::ranges::find(calls_, event.call, &Call::call);
    if (call == calls_.end()) return;
    call->reply += event.piece;
    emit reply_grew(event.call, qt(event.piece));
}

void Session::handle(events::CallEnded& event) {
    usage_ += event.usage;
    std::erase_if(calls_, [&](const Call& call) { return call.call == event.call; });
    emit calls_changed();
}

void Session::handle(events::Guided& event) {
    guidance_[event.problem] = event;
    emit guidance_changed();
}

void Session::handle(events::Configured& event) {
    // It is stale if the user has asked for another change since.
    if (--unconfirmed_configurations_ > 0) {
        if (!is_open()) configuration_.settings = event.settings;
        return;
    }
    configuration_ = std::move(event);
    emit configured();
}

void Session::handle(events::Compiled& event) { emit compiled(event); }

}  // namespace evokernel::ui
