#pragma once

#include <atomic>

#include "core/llm/event_stream.h"
#include "core/llm/faults.h"
#include "core/llm/secrets.h"

namespace evokernel::llm {

/// A model's server, with its key and its rules for trying again. Several threads may use one.
class Endpoint {
public:
    /// Throws InputError if a key is needed and there is none.
    explicit Endpoint(ModelSettings settings);

    /// Posts `body`, and hands on each event of the reply. Throws Fault.
    void send(std::string_view path, const Json& body, const EventStream::Handler& handle,
              const std::stop_token& stop) const;

    /// Repeats `work` while it throws faults that may pass. Throws CallFailure or Cancelled.
    void persist(const std::function<void()>& work, const ChatObserver& observer,
                 const std::stop_token& stop) const;

    const ModelSettings& settings() const { return settings_; }
    const Secrets& secrets() const { return secrets_; }

private:
    std::string describe(const Fault& fault) const;
    CallFailure failure(CallFailure::Kind kind, std::string_view message) const;
    double longest_wait(const ChatObserver& observer) const;
    void hold_back_for(double seconds) const;
    void wait_until_welcome(const ChatObserver& observer, const std::stop_token& stop) const;

    ModelSettings settings_;
    std::string key_;
    Secrets secrets_;
    mutable std::atomic<bool> has_answered_ = false;
    mutable std::atomic<double> welcome_at_ = 0;  ///< a Retry-After holds for every call, not just its own
};

/// `body` with the user's extra fields, and without those that are to be left out.
Json as_configured(Json body, const ModelSettings& settings);

}  // namespace evokernel::llm
