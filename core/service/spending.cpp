#include "core/service/spending.h"

#include <algorithm>
#include <mutex>

namespace evokernel {

struct Spending::Account {
    std::mutex mutex;
    std::optional<double> max_cost;
    std::optional<std::int64_t> max_tokens;
    Usage total;
    Charge charged;
    std::optional<Charge> dearest;

    void add(const Usage& usage, const Charge& charge) {
        const std::scoped_lock lock(mutex);
        total += usage;
        charged = {charged.tokens + charge.tokens, charged.cost + charge.cost};
        const auto before = dearest.value_or(charge);
        dearest = {std::max(before.tokens, charge.tokens), std::max(before.cost, charge.cost)};
    }
};

Spending::Spending(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens)
    : account_(std::make_shared<Account>()) {
    set_caps(max_cost, max_tokens);
}

void Spending::set_caps(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens) {
    const std::scoped_lock lock(account_->mutex);
    account_->max_cost = max_cost;
    account_->max_tokens = max_tokens;
}

ChatObserver Spending::watching(ChatObserver observer) const {
    observer.spent = [account = account_](const Usage& usage, const Charge& charge) {
        account->add(usage, charge);
    };
    observer.cap_reached = [spending = *this] { return spending.cap_reached(); };
    observer.is_patient = true;
    return observer;
}

std::optional<std::string> Spending::cap_reached() const {
    auto& [mutex, max_cost, max_tokens, total, charged, dearest] = *account_;
    const std::scoped_lock lock(mutex);
    const auto* how = charged.tokens > total.tokens() ? ", counting what the model did not report" : "";
    if (max_cost && charged.cost >= *max_cost)
        return fmt::format("the cap of {} on cost is reached{}", *max_cost, how);
    if (max_tokens && charged.tokens >= *max_tokens)
        return fmt::format("the cap of {} tokens is reached{}", *max_tokens, how);
    return std::nullopt;
}

bool Spending::has_room_for(int calls) const {
    auto& [mutex, max_cost, max_tokens, total, charged, dearest] = *account_;
    const std::scoped_lock lock(mutex);
    if (!max_cost && !max_tokens) return true;
    return dearest && (!max_cost || charged.cost + calls * dearest->cost <= *max_cost) &&
           (!max_tokens || charged.tokens + calls * dearest->tokens <= *max_tokens);
}

Usage Spending::total() const {
    const std::scoped_lock lock(account_->mutex);
    return account_->total;
}

Charge Spending::charged() const {
    const std::scoped_lock lock(account_->mutex);
    return account_->charged;
}

}  // namespace evokernel
