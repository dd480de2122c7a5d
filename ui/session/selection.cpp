#include "ui/session/selection.h"

#include "core/domain/varying.h"
#include "core/domain/verdict_text.h"
#include "ui/session/session.h"

namespace evokernel::ui {

Selection::Selection(Session& session) : session_(session) {
    session.on<events::Opened>(this, [this] {
        const auto& problems = session_.problems();
        const auto first = std::ranges::find_if(
            problems, [&](const auto& record) { return !session_.wishes(record.problem.id).is_archived; });
        if (first != problems.end()) select(session_.best_of(static_cast<int>(first - problems.begin())));
    });
    session.on<events::ProblemAdded>(this, [this](const auto& added) {
        if (!std::exchange(awaits_task_, false) && wanted_.problem >= 0) return;
        select(session_.best_of(session_.row_of(added.record.problem.id)));
        if (wanted_.attempt < 0) set_following(true);
    });
    session.on<events::AttemptRecorded>(this, [this](const auto& recorded) {
        const Attempt& attempt = recorded.attempt;
        const bool redoes_selected = attempt.redoes > 0 && wanted_.attempt == attempt.redoes - 1;
        const bool was_awaited = !attempt.by_hand() && std::exchange(awaits_attempt_, false);
        if (session_.row_of(attempt.problem) != wanted_.problem) return;
        if (redoes_selected || was_awaited || is_following_) select(attempt);
    });
    session.on<events::ProblemStopped>(this, [this](const auto& stopped) {
        const int row = session_.row_of(stopped.problem);
        if (is_following_ && row == wanted_.problem && !session_.is_failure(stopped))
            select(session_.best_of(row));
    });
}

const ProblemRecord* Selection::problem() const {
    return place_.problem < 0 ? nullptr : &session_.problems()[place_.problem];
}

void Selection::select(Place place) {
    if (std::exchange(wanted_, place) == place) return;
    if (place.attempt < 0) return show(place, std::nullopt);
    session_.ask(requests::Attempts{{session_.outline(place)}}, this, [this, place](auto& read) {
        if (place == wanted_) show(place, std::move(read.attempts.front()));
    });
}

void Selection::select(const Attempt& whole) { show(*session_.find(whole.commit), whole); }

void Selection::show(Place place, std::optional<Attempt> attempt) {
    if (place.problem != place_.problem) sizes_.clear();
    if (wanted_ = place; std::exchange(place_, place) == place) return;
    attempt_ = std::move(attempt);
    session_.publish(Selected{});
}

void Selection::go_to(Place place) {
    if (place.attempt >= 0) set_following(false);
    select(place);
}

void Selection::move_by(int attempts) {
    if (wanted_.problem < 0) return;
    const int last = static_cast<int>(session_.problems()[wanted_.problem].attempts.size()) - 1;
    go_to({wanted_.problem, std::clamp(wanted_.attempt + attempts, -1, last)});
}

void Selection::choose_sizes(Sizes sizes) {
    sizes_ = std::move(sizes);
    session_.publish(SizeChosen{});
}

double Selection::microseconds_of(const Latency& latency) const {
    const auto found = std::ranges::find(latency.by_size, sizes_, &SizeLatency::sizes);
    return found == latency.by_size.end() ? latency.microseconds : found->microseconds;
}

std::string Selection::describe_sizes(const Latency& latency) const {
    if (latency.by_size.empty()) return "";
    return sizes_.empty() ? "as the " + describe_mean(latency) : "at " + format_sizes(sizes_);
}

std::string Selection::describe_result(const Verdict& verdict) const {
    if (sizes_.empty() || !verdict.latency || verdict.awaits_timing())
        return evokernel::describe_result(verdict);
    return fmt::format("{} {} {}", format_duration(microseconds_of(*verdict.latency)),
                       name_of(verdict.latency->kind), describe_sizes(*verdict.latency));
}

void Selection::open_item(const std::string& item) {
    if (std::exchange(item_, item) != item) session_.publish(ItemSelected{});
    session_.publish(PanelWanted{"item"});
}

void Selection::set_following(bool following) {
    awaits_attempt_ = awaits_task_ = false;
    if (std::exchange(is_following_, following) == following) return;
    session_.publish(FollowingChanged{});
    if (following && wanted_.problem >= 0)
        select(Place{wanted_.problem,
                     static_cast<int>(session_.problems()[wanted_.problem].attempts.size()) - 1});
}

}  // namespace evokernel::ui
