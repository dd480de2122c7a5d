#include "core/service/rounds.h"
#include "core/service/steered_plan.h"

namespace evokernel {

void Rounds::allow_one(const std::string& problem) {
    enlist(problem);
    const bool is_waiting = std::ranges::any_of(round_, [&](const Turn& turn) {
        return turn.record->problem.id == problem && turn.phase == Phase::Waiting;
    });
    if (!is_waiting) round_.push_back({&records_.problem(problem)});
    refresh_memory();
    one_more_ = problem;
    pace_ = Pace::OneMore;
}

void Rounds::interpose(const std::string& problem, Plan plan) {
    if (plan.question) {
        if (const auto cap = spending_.cap_reached()) throw InputError("{}", *cap);
        if (std::ranges::count(round_, plan.question->request.label, &Turn::call) > 0)
            throw InputError("that attempt is under way already");
    }
    auto& turn = round_.emplace_front(Turn{&records_.problem(problem)});
    turn.is_interposed = true;
    take_up(turn, std::move(plan));
}

void Rounds::reconfigure(Crew crew, const Method& method) {
    for (const auto& turn : round_) {
        if (turn.phase == Phase::Reviewing) turn.judged.wait();
    }
    former_crews_.push_back(search_.crew());
    search_.reconfigure(std::move(crew), method);
}

std::vector<HeldPrompt> Rounds::held_prompts() const {
    std::vector<HeldPrompt> held;
    for (const auto& turn : round_) {
        if (turn.was_held && (turn.phase == Phase::Held || turn.phase == Phase::Asking))
            held.push_back({turn.record->problem.id, turn.plan->attempt, *turn.plan->question, turn.followed,
                            turn.is_interposed});
    }
    return held;
}

bool Rounds::hold_again(const HeldPrompt& held) {
    const auto& crew = search_.crew();
    auto* generator = (held.attempt.parent.empty() ? crew.drafter : crew.refiner).get();
    if (generator->model() == nullptr) return false;
    auto& turn = round_.emplace_back(Turn{&records_.problem(held.problem), Phase::Held});
    turn.plan = {held.attempt, held.question, generator};
    turn.plan->attempt.author = generator->name();
    turn.followed = held.followed;
    turn.call = held.question.request.label;
    turn.is_interposed = held.is_interposed;
    turn.was_held = true;
    refresh_memory();
    announce_prompt(turn);
    return true;
}

Rounds::Turn& Rounds::turn_of(const std::string& call, Phase phase) {
    for (auto& turn : round_) {
        if (turn.call == call && turn.phase == phase) return turn;
    }
    throw InputError("the call {} is no longer waiting for that", call);
}

void Rounds::send_prompt(const std::string& call, const std::string& text) {
    auto& turn = turn_of(call, Phase::Held);
    if (const auto cap = spending_.cap_reached()) throw InputError("{}", *cap);
    replace_prompt(*turn.plan, text);
    ask(turn);
}

void Rounds::rewrite_prompt(const std::string& call) {
    auto& turn = turn_of(call, Phase::Held);
    hooks_.tell(events::CallEnded{call, {}, "it was not sent"});
    turn.phase = turn.is_interposed ? Phase::Over : Phase::Waiting;
    if (turn.phase == Phase::Waiting && is_paused()) allow_one(turn.record->problem.id);
    std::erase_if(round_, [](const Turn& each) { return each.phase == Phase::Over; });
}

void Rounds::paste_reply(const std::string& call, const std::string& text) {
    const auto file = turn_of(call, Phase::Asking).plan->generator->model()->reply_file(call);
    if (!file) throw InputError("it is a model that answers {}, not a person", call);
    if (trim(text).empty()) throw InputError("the reply is empty");
    write_file(*file, text);
}

}  // namespace evokernel
