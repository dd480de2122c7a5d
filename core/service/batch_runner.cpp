#include "core/service/batch_runner.h"

#include "core/service/roles.h"

namespace evokernel {
namespace {

constexpr int kMostFailuresInARow = 3;

bool has_begun(const ConcurrentTurn& turn) { return turn.phase() != ConcurrentTurn::Phase::NotBegun; }

}  // namespace

BatchRunner::BatchRunner(Search& search, ConcurrentTurn::Services services, Hooks hooks,
                         const std::stop_token& stop)
    : search_(search),
      services_(std::move(services)),
      hooks_(std::move(hooks)),
      stop_calls_too_(stop, [this] { calls_stop_.request_stop(); }) {}

bool BatchRunner::step() {
    if (calls_stop_.stop_requested()) throw Cancelled();
    if (!only_) {
        turns_.remove_if(
            [&](const auto& turn) { return !has_begun(turn) && is_resting(turn.place.problem); });
        if (turns_.empty()) begin_round();
    }
    while (auto* turn = next_turn()) {
        if (advance(*turn)) return true;
    }
    if (const auto waiting = std::ranges::find_if(turns_, has_begun); waiting != turns_.end()) {
        if (auto activity = waiting->describe_wait(); activity != activity_)
            services_.tell(events::Activity{activity_ = std::move(activity)});
        // Nothing is being timed here, so this disturbs nothing.
        if (waiting->phase() != Phase::Asking || !services_.records.memory().embed_some())
            services_.wakeup.wait(calls_stop_.get_token());
        return true;
    }
    if (!only_) batch_.forget_limits();
    for (auto& turn : turns_) turn.failures = 0;
    if (!halt_.empty()) services_.tell(events::Halted{std::exchange(halt_, "")});
    return false;
}

void BatchRunner::begin_round() {
    for (auto round = batch_.next_round(); !round.empty(); round = batch_.next_round()) {
        for (const auto& problem : round)
            is_resting(problem) ? batch_.dismiss(problem) : void(add_turn(problem));
        if (!turns_.empty()) return;
    }
}

bool BatchRunner::wind_down() {
    if (!only_) pause();
    return only_ == "" && std::ranges::none_of(turns_, [](const ConcurrentTurn& turn) {
               return has_begun(turn) && turn.phase() != Phase::Held;
           });
}

ConcurrentTurn& BatchRunner::add_turn(const std::string& problem) {
    return turns_.emplace_back(problem, services_, calls_stop_.get_token());
}

void BatchRunner::remove(const ConcurrentTurn& turn) {
    turns_.remove_if([&](const ConcurrentTurn& each) { return &each == &turn; });
}

/// Storing comes first, and starting a call comes before verifying, so that the model is kept busy.
ConcurrentTurn* BatchRunner::next_turn() {
    for (auto& turn : turns_) turn.pass_on_news();
    const auto first = [&](const auto& fits) {
        const auto found = std::ranges::find_if(turns_, fits);
        return found == turns_.end() ? nullptr : &*found;
    };
    // After a halt or a pause, what was paid for is recorded even though an earlier task had no turn.
    auto* oldest = first([&](const auto& turn) { return (halt_.empty() && !only_) || has_begun(turn); });
    if (oldest != nullptr && oldest->phase() == Phase::Verified) return oldest;
    if (auto* answered = first(&ConcurrentTurn::has_reply)) return answered;
    auto* fresh =
        first([&](const auto& turn) { return !has_begun(turn) && (!only_ || only_ == turn.place.problem); });
    return fresh != nullptr && may_begin() ? fresh : first(&ConcurrentTurn::can_verify);
}

bool BatchRunner::may_begin() const {
    int calls = 0;
    for (const auto& turn : turns_) {
        // An interposed kernel that needed no call goes ahead of the round.
        if (turn.phase() == Phase::Written && !turn.plan->question) return false;
        calls += turn.phase() == Phase::Held || turn.is_calling() ? 1 : 0;
    }
    return halt_.empty() && (calls == 0 || (calls < concurrency_of(search_.roles()) &&
                                            services_.spending.has_room_for(calls + 1)));
}

/// True if the turn has ended, and is gone.
bool BatchRunner::advance(ConcurrentTurn& turn) {
    activity_.clear();
    bool has_ended = false;
    try {
        has_ended = work_on(turn);
    } catch (const Cancelled&) {
        throw;
    } catch (const CallFailure& failure) {
        has_ended = give_up_call(turn, failure);
    } catch (const Error& error) {
        has_ended = stop(turn.place.problem, StopCause::Fault, error.what());
    } catch (...) {
        remove(turn);
        throw;
    }
    if (has_ended) remove(turn);
    return has_ended;
}

bool BatchRunner::work_on(ConcurrentTurn& turn) {
    const auto problem = turn.place.problem;
    auto& steering = services_.steering;
    if (!turn.plan) {
        turn.is_asked_for = only_ || !steering.guidance[problem].note.empty();
        if (only_) pause();
        const auto& record = services_.records.outline(problem);
        if (!search_.has_budget(record)) return stop(problem, StopCause::BudgetSpent, "the budget is spent");
        if (auto cap = services_.spending.cap_reached()) return stop(problem, StopCause::CapReached, *cap);
        hooks_.before_turn(record);
        turn.place = batch_.place_of(problem);
        turn.start = steering.guidance[problem].start;
    }
    const auto result = turn.advance(search_);
    if (!result) return false;
    if (!*result) return stop(problem, StopCause::NothingLeft, result->error());
    steering.fulfil(problem, turn.followed);
    services_.tell(
        events::Guided{problem, steering.guidance[problem].start, steering.guidance[problem].note});
    hooks_.recorded(***result);
    if (const auto& failure = turn.late_failure) {
        if (failure->kind == CallFailure::Kind::Declined)
            return stop(problem, StopCause::Fault, failure->what());
        if (failure->kind == CallFailure::Kind::Lasting) halt_ = failure->what();
        services_.tell(
            events::Note{fmt::format("{}: the model's best try was handed in, since a call failed: {}",
                                     services_.records.outline(problem).problem.label(), failure->what())});
    }
    return true;
}

/// The turn begins again, unless it is no part of the round.
bool BatchRunner::give_up_call(ConcurrentTurn& turn, const CallFailure& failure) {
    const auto plan = *std::move(turn.plan);
    turn.reset();
    services_.tell(events::CallFailed{turn.place.problem, failure.what()});
    // Another task's prompt may well be answered.
    if (failure.kind == CallFailure::Kind::Declined)
        return turn.is_interposed || stop(turn.place.problem, StopCause::Fault, failure.what());
    if (failure.kind == CallFailure::Kind::TooLong)
        batch_.limit_prompts(turn.place.problem, plan.generator->name(),
                             estimated_tokens(plan.question->request.text()) * 2 / 3);
    if (failure.kind == CallFailure::Kind::Lasting)
        halt_ = failure.what();
    else if (++turn.failures == kMostFailuresInARow)
        halt_ = fmt::format("{} calls in a row failed: {}", turn.failures, failure.what());
    return turn.is_interposed;
}

bool BatchRunner::stop(const std::string& problem, StopCause cause, std::string reason) {
    if (cause != StopCause::Fault) hooks_.before_stop(services_.records.problem(problem));
    batch_.dismiss(problem);
    services_.tell(events::ProblemStopped{problem, std::move(reason), cause});
    return true;
}

void BatchRunner::allow_one(const std::string& problem) {
    batch_.enlist(problem);
    const auto is_due = [&](const auto& turn) { return turn.place.problem == problem && !has_begun(turn); };
    if (std::ranges::none_of(turns_, is_due)) add_turn(problem);
    batch_.refresh_memory();
    only_ = problem;
}

void BatchRunner::interpose(const std::string& problem, Plan plan) {
    if (plan.question) {
        if (const auto cap = services_.spending.cap_reached()) throw InputError("{}", *cap);
        if (std::ranges::count(turns_, plan.question->request.label, &ConcurrentTurn::call) > 0)
            throw InputError("that attempt is under way already");
    }
    auto& turn = turns_.emplace_front(problem, services_, calls_stop_.get_token());
    turn.plan = std::move(plan);
    turn.is_interposed = true;
    advance(turn);
}

std::vector<HeldPrompt> BatchRunner::held_prompts() const {
    std::vector<HeldPrompt> held;
    for (const auto& turn : turns_) {
        if (turn.was_held && turn.plan && !turn.plan->attempt.dialogue)
            held.push_back({turn.place.problem, turn.plan->attempt, *turn.plan->question, turn.followed,
                            turn.is_interposed});
    }
    return held;
}

bool BatchRunner::hold_again(const HeldPrompt& held) {
    const auto& generator = search_.roles().writer(!held.attempt.parent.empty());
    if (generator->model() == nullptr) return false;
    auto& turn = add_turn(held.problem);
    turn.plan = {held.attempt, held.question, generator};
    turn.plan->attempt.author = {generator->name()};
    turn.followed = held.followed;
    turn.is_interposed = held.is_interposed;
    turn.was_held = true;
    advance(turn);
    return true;
}

ConcurrentTurn& BatchRunner::turn_of(const std::string& call, Phase phase) {
    for (auto& turn : turns_) {
        if (turn.call() == call && turn.phase() == phase) return turn;
    }
    throw InputError("the call {} is no longer waiting for that", call);
}

void BatchRunner::send_prompt(const std::string& call, const std::string& text) {
    auto& turn = turn_of(call, Phase::Held);
    if (const auto cap = services_.spending.cap_reached()) throw InputError("{}", *cap);
    replace_prompt(*turn.plan, text);
    advance(turn);
}

void BatchRunner::rewrite_prompt(const std::string& call) {
    auto& turn = turn_of(call, Phase::Held);
    services_.tell(events::CallEnded{call, {}, "it was not sent"});
    if (turn.is_interposed) return remove(turn);
    turn.reset();
    if (only_ == "") allow_one(turn.place.problem);
}

void BatchRunner::paste_reply(const std::string& call, const std::string& text) {
    const auto file = turn_of(call, Phase::Asking).plan->generator->model()->reply_file(call);
    if (!file) throw InputError("it is a model that answers {}, not a person", call);
    if (trim(text).empty()) throw InputError("the reply is empty");
    write_file(*file, text);
}

}  // namespace evokernel
