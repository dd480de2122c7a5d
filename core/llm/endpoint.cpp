#include "core/llm/endpoint.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/llm/address.h"
#include "core/llm/keys.h"
#include "core/llm/waiting.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kMessageLimit = 600;
constexpr int kUsualRetries = 4;
constexpr double kLongestImpatientWait = 120;

/// From half a second, doubling. The jitter keeps calls that failed together from returning together.
double back_off(int retry) {
    return std::min(std::ldexp(0.5, std::min(retry, 10)), 30.0) * (1 - Random(secret_seed()).uniform() / 4);
}

std::string in_words(double seconds) { return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 1 : 0); }

std::string how_to_give_key(const ModelSettings& settings) {
    if (settings.key_variable.empty()) return "give the model a `key_variable`";
    return fmt::format("set {}, or run `evokernel models set-key {}`", settings.key_variable, settings.name);
}

}  // namespace

Endpoint::Endpoint(ModelSettings settings)
    : settings_(std::move(settings)), key_(find_key(settings_.key_variable)) {
    if (key_.empty() && settings_.needs_key && !settings_.key_variable.empty())
        throw InputError("{} needs a key: {}", settings_.name, how_to_give_key(settings_));
    std::vector<std::string> secrets{key_};
    for (const auto& [name, value] : settings_.headers) {
        const auto lower = lower_case(name);
        if (contains(lower, "key") || contains(lower, "auth") || contains(lower, "token"))
            secrets.push_back(value);
    }
    secrets_ = Secrets(std::move(secrets));
    // To a proxy, localhost would be the proxy's own machine.
    if (!settings_.proxy && is_plain_loopback(settings_.url)) settings_.proxy = "";
}

Json as_configured(Json body, const ModelSettings& settings) {
    body.merge_patch(Json::parse(settings.extra));
    for (const auto& name : settings.omit) body.erase(name);
    return body;
}

void Endpoint::send(std::string_view path, const Json& body, const EventStream::Handler& handle,
                    const std::stop_token& stop) const {
    HttpRequest request{.url = url_of(settings_.url, path, settings_.url_path),
                        .headers = settings_.headers,
                        .body = dump(body),
                        .proxy = settings_.proxy,
                        .idle_timeout = settings_.idle_timeout,
                        .timeout = settings_.timeout};
    request.headers["Content-Type"] = "application/json";
    if (!key_.empty() && settings_.key_header.empty()) request.headers["Authorization"] = "Bearer " + key_;
    if (!key_.empty() && !settings_.key_header.empty()) request.headers[settings_.key_header] = key_;

    EventStream stream([&](const Json& event) {
        if (auto fault = fault_in(event, settings_)) throw std::move(*fault);
        return handle(event);
    });
    bool is_whole = false;
    const auto receive = [&](std::string_view bytes) {
        is_whole = !stream.add(bytes);
        return !is_whole;
    };
    const auto response = post(request, receive, stop);
    if (response.status != 0) has_answered_ = true;
    if (is_whole) return;
    if (!response.is_success() || !response.breakage.empty()) {
        auto fault = fault_of(response, settings_);
        fault.is_breakage = response.is_success();
        // A gateway that gives up, with 504 or Cloudflare's 524, leaves the model at work.
        fault.may_be_billed = fault.is_breakage || (response.status == 0 && response.was_sent) ||
                              response.status == 504 || response.status == 524;
        throw std::move(fault);
    }
    stream.finish();
}

double Endpoint::longest_wait(const ChatObserver& observer) const {
    return observer.is_patient ? settings_.longest_wait
                               : std::min(settings_.longest_wait, kLongestImpatientWait);
}

void Endpoint::persist(const std::function<void()>& work, const ChatObserver& observer,
                       const std::stop_token& stop) const {
    const double began = steady_seconds();
    for (int retry = 0, paid = 0;; ++retry) {
        wait_until_welcome(observer, stop);
        try {
            return work();
        } catch (const Fault& fault) {
            auto message = describe(fault);
            const double wait = fault.wait.value_or(std::min(back_off(retry), settings_.longest_wait));
            if (fault.is_worth_retrying && fault.wait) hold_back_for(wait);
            const bool is_too_long = wait > longest_wait(observer);
            if (is_too_long) message += fmt::format(" (it asks for a wait of {})", in_words(wait));
            const auto cap = fault.is_worth_retrying ? observer.cap_reached() : std::nullopt;
            if (cap) message += fmt::format(" (not tried again, since {})", *cap);

            // A server that has never answered is more likely a wrong address than an outage.
            paid += fault.had_output ? 1 : 0;
            const bool waits_on = observer.is_patient && has_answered_ && paid <= kUsualRetries &&
                                  steady_seconds() - began < settings_.longest_wait;
            const bool is_last =
                settings_.retries ? retry == *settings_.retries : retry >= kUsualRetries && !waits_on;
            if (!fault.is_worth_retrying || is_too_long || cap || is_last)
                throw failure(fault.kind,
                              retry == 0 ? message : fmt::format("{} (tried {} times)", message, retry + 1));
            observer.status(fmt::format("retrying in {}: {}", in_words(wait), message));
            pause_for(Seconds(wait), stop);
        }
    }
}

std::string Endpoint::describe(const Fault& fault) const {
    // Hidden before it is cut, since the cut could leave too little of a key to be known.
    auto message =
        abridge(secrets_.hide_in_message(fault.message.substr(0, 8 * kMessageLimit)), kMessageLimit);
    // A round trip mends bytes that are not UTF-8.
    message = printable(Json::parse(dump(replace_all(message, "\n", " "))).get<std::string>());
    if (fault.status != 401 && fault.status != 403) return message;
    return key_.empty() ? fmt::format("{} (no key was sent: {})", message, how_to_give_key(settings_))
                        : fmt::format("{} (the key came from {})", message, settings_.key_variable);
}

CallFailure Endpoint::failure(CallFailure::Kind kind, std::string_view message) const {
    return {kind, fmt::format("{}: {}", settings_.public_name(), message)};
}

void Endpoint::hold_back_for(double seconds) const {
    const double until = steady_seconds() + seconds;
    double known = welcome_at_;
    while (known < until && !welcome_at_.compare_exchange_weak(known, until)) {
    }
}

void Endpoint::wait_until_welcome(const ChatObserver& observer, const std::stop_token& stop) const {
    while (true) {
        const double wait = welcome_at_ - steady_seconds();
        if (wait <= 0) return;
        const auto message = fmt::format("the server asked for a wait, of which {} are left", in_words(wait));
        if (wait > longest_wait(observer)) throw failure(CallFailure::Kind::Passing, message);
        observer.status(message);
        pause_for(Seconds(wait), stop);
    }
}

}  // namespace evokernel::llm
