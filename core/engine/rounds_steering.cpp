#include "core/engine/rounds.h"
#include "core/engine/steered_plan.h"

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

Rounds::Turn& Rounds::turn_of(const std::string& call, Phase phase) {
    for (auto& turn : round_) {
        if (turn.call == call && turn.phase == phase) return turn;
    }
    throw InputError("the call {} is no longer waiting for that", call);
}

void Rounds::send_prompt(const std::string& call, const std::string& text) {
    auto& turn = turn_of(call, Phase::Held);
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
