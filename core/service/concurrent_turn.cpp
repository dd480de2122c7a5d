#include "core/service/concurrent_turn.h"

namespace evokernel {

ConcurrentTurn::ConcurrentTurn(const std::string& problem, const Services& services, std::stop_token stop)
    : Turn({problem}, services.verify, {}, services.spending.watching({}), std::move(stop)),
      services_(services),
      label_(services.records.outline(problem).problem.label()) {
    observer_.status = [this](std::string_view status) {
        const std::scoped_lock lock(news_mutex_);
        notes_.push_back(fmt::format("{}: {}", label_, status));
        services_.wakeup.notify();
    };
}

std::optional<Search::Result> ConcurrentTurn::advance(Search& search) {
    if (attempt_) {
        suspended_.resume();
    } else {
        is_given_ = plan.has_value();
        check_ = search.options().check;
        attempt_.emplace(search.attempt(*this));
    }
    if (!attempt_->is_done()) return std::nullopt;
    auto result = attempt_->get();
    if (conversation_) conversation_->forget_tries();
    return result;
}

void ConcurrentTurn::reset() {
    attempt_.reset();
    conversation_.reset();
    plan.reset();
    phase_ = Phase::NotBegun;
    was_held = false;
}

Async<> ConcurrentTurn::answer() {
    if (!is_given_) followed = services_.steering.apply(services_.records.problem(place.problem), *plan);
    if (plan->question) co_await ask();
    // Verifying here takes the engine's thread, so other turns start their calls first.
    if (plan->question || is_given_) co_await suspend(Phase::Written);
}

Async<> ConcurrentTurn::ask() {
    was_held = was_held || services_.steering.holds_prompts;
    while (true) {
        conversation_.reset();
        if (was_held) {
            announce_prompt(true);
            co_await suspend(Phase::Held);
        }
        auto& conversation = conversation_.emplace(services_.records, check_, place.problem, *plan);
        try {
            for (bool has_answer = co_await call_model(); !has_answer; has_answer = co_await call_model()) {
                // Tools take the engine's thread, so other turns start their calls first.
                co_await suspend(Phase::Written);
                const auto cap = services_.spending.cap_reached();
                conversation.carry_out(services_.instruments, cap.has_value());
                if (cap && conversation.cut_short(*cap)) break;
            }
            co_return;
        } catch (const CallFailure& failure) {
            if (conversation.cut_short(fmt::format("its call failed: {}", failure.what()), reply_.usage)) {
                late_failure = failure;
                co_return;
            }
            if (plan->attempt.intervention(Intervention::Kind::Prompt) == nullptr) throw;
            services_.tell(events::Failure{fmt::format("Your prompt is held again: {}", failure.what())});
        }
    }
}

/// True if the reply is the answer.
Async<bool> ConcurrentTurn::call_model() {
    auto observer = observer_;
    observer.text = [this](std::string_view piece) {
        const std::scoped_lock lock(news_mutex_);
        piece_ += piece;
        services_.wakeup.notify();
    };
    reply_ = {};
    start_call(
        [this, observer] { reply_ = metered_call(*plan->generator->model(), request(), observer, stop_); });
    announce_prompt(false);
    co_await suspend(Phase::Asking);
    pass_on_news();
    received_ = 0;
    try {
        call_.get();
        const bool is_answer = conversation_.value().take(reply_);
        phase_ = Phase::Written;
        services_.tell(events::CallEnded{call(), reply_.usage});
        co_return is_answer;
    } catch (const CallFailure& failure) {
        services_.tell(events::CallEnded{call(), reply_.usage += failure.usage, failure.what()});
        throw;
    }
}

Async<Verdict> ConcurrentTurn::verify(const Problem& problem, const Source& source,
                                      const std::optional<Rival>& rival) {
    is_back_ = services_.send_ahead(problem, source, rival);
    if (is_back_) co_await suspend(Phase::AtHost);
    co_return verify_(problem, source, rival);
}

Async<> ConcurrentTurn::review(const Review& review, bool calls_models) {
    if (!calls_models) co_return review(observer_, stop_);
    start_call([&] { review(observer_, stop_); });
    co_await suspend(Phase::Reviewing);
    pass_on_news();
    call_.get();
}

ConcurrentTurn::Suspension ConcurrentTurn::suspend(Phase phase) {
    phase_ = phase;
    return {{}, &suspended_};
}

void ConcurrentTurn::start_call(std::function<void()> call) {
    std::packaged_task<void()> task(std::move(call));
    call_ = task.get_future();
    has_call_ended_ = false;
    thread_ = std::jthread([this, task = std::move(task)]() mutable {
        task();
        has_call_ended_ = true;
        services_.wakeup.notify();
    });
}

void ConcurrentTurn::announce_prompt(bool is_held) const {
    services_.tell(events::Prompted{call(), place.problem, plan->attempt.author.name, request().news(),
                                    is_held, plan->generator->model()->reply_file(call()).has_value()});
}

void ConcurrentTurn::pass_on_news() {
    std::unique_lock lock(news_mutex_);
    auto piece = std::exchange(piece_, {});
    auto notes = std::exchange(notes_, {});
    lock.unlock();
    received_ += piece.size();
    if (!piece.empty()) services_.tell(events::ReplyGrew{call(), std::move(piece)});
    for (auto& note : notes) services_.tell(events::Note{std::move(note)});
}

std::string ConcurrentTurn::describe_wait() const {
    const auto bytes = static_cast<std::int64_t>(received_);
    return fmt::format("{}: waiting for {}{}", label_,
                       phase_ == Phase::Held     ? "you to send its prompt"
                       : phase_ == Phase::Asking ? plan->attempt.author.name
                       : phase_ == Phase::AtHost ? "its host"
                                                 : "its review",
                       bytes == 0 ? "" : fmt::format(" ({} so far)", format_bytes(bytes)));
}

}  // namespace evokernel
