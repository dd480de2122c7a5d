#include "core/service/rounds.h"

#include <thread>

#include "core/service/steered_plan.h"

namespace evokernel {
namespace {

constexpr int kMostFailuresInARow = 3;
constexpr std::chrono::milliseconds kPause{20};

/// A deferred result counts as ready, since asking for it computes it.
template <class T>
bool is_ready(const std::future<T>& result) {
    return result.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
}

}  // namespace

Rounds::Rounds(const Records& records, Search& search, Spending& spending, Hooks hooks,
               const std::stop_token& stop)
    : records_(records),
      search_(search),
      spending_(spending),
      hooks_(std::move(hooks)),
      stop_calls_too_(stop, [this] { calls_stop_.request_stop(); }) {}

void Rounds::enlist(const std::string& problem) {
    if (std::ranges::count(batch_, problem) == 0) batch_.push_back(problem);
    std::erase(stopped_, problem);
}

bool Rounds::step() {
    if (calls_stop_.stop_requested()) throw Cancelled();
    if (round_.empty()) {
        if (is_paused()) return false;
        for (const auto& problem : batch_) {
            if (std::ranges::count(stopped_, problem) == 0) round_.push_back({&records_.outline(problem)});
        }
        if (round_.empty()) return false;
        round_start_ = records_.memory().now();
    }
    while (auto* turn = next_to_advance()) {
        pass_on_notes();
        advance(*turn);
        if (std::erase_if(round_, [](const Turn& each) { return each.phase == Phase::Over; }) > 0)
            return true;
    }
    pass_on_notes();
    if (std::ranges::count(round_, Phase::Waiting, &Turn::phase) < std::ssize(round_)) {
        wait();
        return true;
    }
    if (halt_.empty()) return false;
    for (auto& turn : round_) turn.failures = 0;
    hooks_.tell(events::Halted{std::exchange(halt_, "")});
    return false;
}

/// Recording comes first, and starting a call comes before verifying, so that the model is kept busy.
Rounds::Turn* Rounds::next_to_advance() {
    const auto first = [&](const auto& fits) {
        const auto found = std::ranges::find_if(round_, fits);
        return found == round_.end() ? nullptr : &*found;
    };
    // After a halt or a pause, what was paid for is recorded even though an earlier task had no turn.
    const bool all_get_turns = halt_.empty() && pace_ == Pace::Free;
    auto* oldest = first([&](const Turn& turn) { return all_get_turns || turn.phase != Phase::Waiting; });
    if (oldest != nullptr && oldest->phase == Phase::Reviewing && is_ready(oldest->judged)) return oldest;
    if (auto* answered =
            first([](const Turn& turn) { return turn.phase == Phase::Asking && is_ready(turn.reply); }))
        return answered;
    auto* waiting = first([&](const Turn& turn) {
        return turn.phase == Phase::Waiting &&
               (pace_ == Pace::Free || (pace_ == Pace::OneMore && turn.record->problem.id == one_more_));
    });
    if (waiting != nullptr && may_begin()) return waiting;
    return first(
        [](const Turn& turn) { return turn.phase == Phase::Written && (!turn.is_back || turn.is_back()); });
}

bool Rounds::may_begin() const {
    int calls = 0;
    for (const auto& turn : round_) {
        // A kernel that needed no call is verified at once, so that steering takes effect on the very next
        // one.
        if (turn.phase == Phase::Written && !turn.plan->question && !turn.is_back) return false;
        calls += turn.phase == Phase::Held || turn.phase == Phase::Asking ||
                         (turn.phase == Phase::Reviewing && !is_ready(turn.judged))
                     ? 1
                     : 0;
    }
    return halt_.empty() &&
           (calls == 0 || (calls < search_.crew().concurrency() && spending_.has_room_for(calls + 1)));
}

void Rounds::advance(Turn& turn) {
    activity_.clear();
    try {
        switch (turn.phase) {
            case Phase::Waiting: return begin(turn);
            case Phase::Asking: return take_reply(turn);
            case Phase::Written: return verify(turn);
            default: return record(turn);
        }
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        turn.phase = Phase::Over;
        stopped_.push_back(turn.record->problem.id);
        hooks_.tell(events::ProblemStopped{turn.record->problem.id, error.what(), true});
    }
}

void Rounds::begin(Turn& turn) {
    if (pace_ == Pace::OneMore && turn.record->problem.id == one_more_) pause();
    const auto& options = search_.options();
    if (turn.record->generated(options.check) >= options.method.budget)
        return finish(turn, "the budget is spent");
    if (auto cap = spending_.cap_reached()) return finish(turn, *cap);
    hooks_.before_turn(*turn.record);
    const auto& problem = turn.record->problem.id;
    auto plan = search_.plan(*turn.record, round_start_, helm_.guidance(problem).start);
    if (!plan) return finish(turn, plan.error());
    turn.followed = helm_.brief(problem, plan->attempt);
    if (!add_note(*plan, turn.followed.note)) turn.followed.note.clear();
    take_up(turn, std::move(*plan));
}

void Rounds::take_up(Turn& turn, Plan plan) {
    turn.plan = std::move(plan);
    turn.phase = turn.plan->question ? Phase::Held : Phase::Written;
    if (turn.phase == Phase::Written) {
        turn.is_back = hooks_.send_away(*turn.record, *turn.plan);
        return;
    }
    turn.call = turn.plan->question->request.label;
    turn.received = 0;
    turn.was_held = helm_.holds_prompts;
    if (turn.was_held)
        announce_prompt(turn);
    else
        ask(turn);
}

void Rounds::announce_prompt(const Turn& turn) const {
    const auto& plan = *turn.plan;
    hooks_.tell(events::Prompted{turn.call, turn.record->problem.id, plan.attempt.author,
                                 plan.question->request.text(), turn.phase == Phase::Held,
                                 plan.generator->model()->reply_file(turn.call).has_value()});
}

void Rounds::ask(Turn& turn) {
    auto observer = observer_for(turn);
    observer.text = [this, call = turn.call](std::string_view piece) {
        const std::scoped_lock lock(notes_mutex_);
        pieces_[call] += piece;
    };
    turn.phase = Phase::Asking;
    turn.reply = std::async(std::launch::async, metered_call, std::cref(*turn.plan->generator->model()),
                            turn.plan->question->request, std::move(observer), calls_stop_.get_token());
    announce_prompt(turn);
}

void Rounds::take_reply(Turn& turn) {
    auto& plan = *turn.plan;
    Usage usage;
    try {
        const auto reply = turn.reply.get();
        usage = reply.usage;
        Search::take_reply(plan, reply);
        turn.is_back = hooks_.send_away(*turn.record, plan);
        turn.phase = Phase::Written;
        hooks_.tell(events::CallEnded{turn.call, usage});
    } catch (const CallFailure& failure) {
        hooks_.tell(events::CallEnded{turn.call, usage += failure.usage, failure.what()});
        if (std::ranges::count(plan.attempt.interventions, "prompt", &Intervention::kind) > 0) {
            turn.phase = Phase::Held;
            hooks_.tell(events::Failure{fmt::format("Your prompt is held again: {}", failure.what())});
            return announce_prompt(turn);
        }
        turn.phase = turn.is_interposed ? Phase::Over : Phase::Waiting;
        hooks_.tell(events::CallFailed{turn.record->problem.id, failure.what()});
        if (failure.kind == CallFailure::Kind::TooLong) plan.generator->shorten_after(*plan.question);
        if (failure.kind == CallFailure::Kind::Lasting)
            halt_ = failure.what();
        else if (++turn.failures == kMostFailuresInARow)
            halt_ = fmt::format("{} calls in a row failed: {}", turn.failures, failure.what());
    }
}

void Rounds::verify(Turn& turn) {
    auto judged = search_.verify(*turn.record, std::move(*turn.plan));
    const auto& crew = search_.crew();
    auto review = [this, &problem = turn.record->problem, judged = std::move(judged),
                   observer = observer_for(turn)]() mutable {
        search_.review(problem, judged, observer, calls_stop_.get_token());
        return std::move(judged);
    };
    turn.judged = std::async(crew.auditor || crew.summariser ? std::launch::async : std::launch::deferred,
                             std::move(review));
    turn.phase = Phase::Reviewing;
}

void Rounds::record(Turn& turn) {
    auto judged = turn.judged.get();
    turn.phase = Phase::Over;
    const auto& attempt = search_.record(*turn.record, std::move(judged));
    helm_.fulfil(attempt.problem, turn.followed);
    const auto& pending = helm_.guidance(attempt.problem);
    hooks_.tell(events::Guided{attempt.problem, pending.start, pending.note});
    hooks_.recorded(attempt);
}

void Rounds::finish(Turn& turn, std::string reason) {
    hooks_.finished(records_.problem(turn.record->problem.id), std::move(reason));
    turn.phase = Phase::Over;
    stopped_.push_back(turn.record->problem.id);
}

void Rounds::wait() {
    const auto& turn =
        *std::ranges::find_if(round_, [](const Turn& each) { return each.phase != Phase::Waiting; });
    const auto bytes = static_cast<std::int64_t>(turn.received);
    auto activity = fmt::format("{}: waiting for {}{}", turn.record->problem.label(),
                                turn.phase == Phase::Held      ? "you to send its prompt"
                                : turn.phase == Phase::Asking  ? turn.plan->attempt.author
                                : turn.phase == Phase::Written ? "its host"
                                                               : "its review",
                                bytes == 0 ? "" : fmt::format(" ({} so far)", format_bytes(bytes)));
    if (activity != activity_) hooks_.tell(events::Activity{activity_ = std::move(activity)});
    std::this_thread::sleep_for(kPause);
}

void Rounds::pass_on_notes() {
    std::unique_lock lock(notes_mutex_);
    auto notes = std::exchange(notes_, {});
    auto pieces = std::exchange(pieces_, {});
    lock.unlock();
    for (auto& [call, piece] : pieces) {
        for (auto& turn : round_) turn.received += turn.call == call ? piece.size() : 0;
        hooks_.tell(events::ReplyGrew{call, std::move(piece)});
    }
    for (auto& note : notes) hooks_.tell(events::Note{std::move(note)});
}

ChatObserver Rounds::observer_for(const Turn& turn) {
    return spending_.watching(
        {.status = [this, label = turn.record->problem.label()](std::string_view status) {
            const std::scoped_lock lock(notes_mutex_);
            notes_.push_back(fmt::format("{}: {}", label, status));
        }});
}

}  // namespace evokernel
