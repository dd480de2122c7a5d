#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/llm/chat.h"

namespace evokernel {

/// What one run's calls have taken, against its caps. Any thread may use it, and copies share one account.
class Spending {
public:
    Spending(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens);

    void set_caps(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens);

    /// `observer`, with every try of its calls counted here and held to the caps.
    ChatObserver watching(ChatObserver observer) const;

    /// Why no more calls may be made, if a cap is reached.
    std::optional<std::string> cap_reached() const;

    /// Whether so many calls, each as dear as the dearest so far, would stay under the caps. So overlapping
    /// calls overshoot a cap no further than a single one would.
    bool has_room_for(int calls) const;

    /// What the models reported.
    Usage total() const;

    /// What counts against the caps.
    Charge charged() const;

private:
    struct Account;
    std::shared_ptr<Account> account_;
};

}  // namespace evokernel
