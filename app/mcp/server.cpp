#include "app/mcp/server.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>

#include "core/base/error.h"
#include "core/base/terminal.h"
#include "core/base/text.h"

namespace evokernel::mcp {
namespace {

// Newest first. The first has no handshake, so each of its requests names it.
constexpr std::array kProtocolVersions{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr auto kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr int kPollMilliseconds = 50;
constexpr int kListLifeMilliseconds = 3'600'000;

/// A client gives up on a call of which it hears nothing, by default after a minute.
constexpr std::chrono::seconds kLongestSilence{10};

enum class Code {
    Parse = -32700,
    InvalidRequest = -32600,
    NoSuchMethod = -32601,
    InvalidParameters = -32602,
    UnsupportedVersion = -32022
};

std::atomic<bool> has_client_gone = false;

Json failure(const Json& id, Code code, std::string_view message) {
    return {
        {"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}};
}

void send(const Json& message) try {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (message.is_null()) return;
    fmt::print("{}\n", printable_json(dump(message)));
    flush_output();
} catch (const std::exception&) {
    has_client_gone = true;
}

/// Adds what comes within a moment. False once the input has ended.
bool read_more(std::string& text) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, kPollMilliseconds) <= 0) return true;
    std::array<char, 1 << 16> bytes{};
    const auto count = read(STDIN_FILENO, bytes.data(), bytes.size());
    count > 0 ? text.append(bytes.data(), static_cast<std::size_t>(count)) : text.append("\n");
    return count > 0;
}

Json server_info() { return {{"name", "evokernel"}, {"version", EVOKERNEL_VERSION}}; }

/// The responses to a batch, which go back together once the last is in.
struct BatchResponses {
    BatchResponses() = default;
    BatchResponses(const BatchResponses&) = delete;
    ~BatchResponses() { send(responses); }

    std::mutex mutex;
    Json responses;
};

}  // namespace

void Server::serve(const std::stop_token& stop) {
    std::string text;
    for (bool is_open = true; is_open && !stop.stop_requested() && !has_client_gone; keep_alive(stop)) {
        is_open = read_more(text);
        for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n')) {
            take_line(text.substr(0, end));
            text.erase(0, end + 1);
        }
    }
    while (keep_alive(stop)) poll(nullptr, 0, kPollMilliseconds);
}

void Server::take_line(const std::string& line) {
    if (trim(line).empty()) return;
    const auto message = parse_input(line);
    if (message.is_discarded())
        return send(failure(nullptr, Code::Parse,
                            fmt::format("the line is not JSON, or is nested over {} deep", kDeepestJson)));
    if (!message.is_array() || message.empty()) return take(message, send);
    const auto batch = std::make_shared<BatchResponses>();
    for (const auto& each : message) {
        take(each, [batch](const Json& response) {
            const std::scoped_lock lock(batch->mutex);
            if (!response.is_null()) batch->responses.push_back(response);
        });
    }
}

void Server::take(const Json& message, const Respond& respond) {
    if (!message.is_object())
        return respond(failure(nullptr, Code::InvalidRequest, "a message must be an object"));
    const auto id = message.value("id", Json());
    try {
        const auto method = message.value("method", "");
        const auto parameters = message.value("params", Json::object());
        if (method == "notifications/cancelled") cancel(parameters.value("requestId", Json()));
        if (!message.contains("id") || method.empty()) return;  // a notification, or a response

        const auto version = parameters.value("_meta", Json::object()).value(kVersionKey, "");
        if (!version.empty() && std::ranges::count(kProtocolVersions, version) == 0) {
            auto refusal =
                failure(id, Code::UnsupportedVersion, "that version of the protocol is not served");
            refusal["error"]["data"] = {{"supported", kProtocolVersions}, {"requested", version}};
            return respond(refusal);
        }
        const bool is_typed = version == kProtocolVersions.front() || method == "server/discover";
        const auto finish = [id, is_typed, respond](Json result) {
            if (is_typed) result["resultType"] = "complete";
            respond({{"jsonrpc", "2.0"}, {"id", id}, {"result", result}});
        };
        if (method == "tools/call") return start_call(id, parameters, finish);
        const auto result = result_for(method, parameters);
        result.is_null() ? respond(failure(id, Code::NoSuchMethod, "there is no method " + method))
                         : finish(result);
    } catch (const std::exception& error) {
        if (message.contains("id")) respond(failure(id, Code::InvalidParameters, error.what()));
    }
}

Json Server::result_for(const std::string& method, const Json& parameters) const {
    Json about{{"capabilities", {{"tools", Json::object()}}}, {"instructions", instructions_}};
    Json lasting{{"ttlMs", kListLifeMilliseconds}, {"cacheScope", "private"}};
    if (method == "initialize") {
        const auto asked = parameters.value("protocolVersion", "");
        const bool is_served = std::count(kProtocolVersions.begin() + 1, kProtocolVersions.end(), asked) > 0;
        about.update(
            {{"protocolVersion", is_served ? asked : kProtocolVersions[1]}, {"serverInfo", server_info()}});
        return about;
    }
    if (method == "server/discover") {
        about.update(lasting);
        about.update({{"supportedVersions", kProtocolVersions},
                      {"_meta", {{"io.modelcontextprotocol/serverInfo", server_info()}}}});
        return about;
    }
    if (method != "tools/list") return method == "ping" ? Json::object() : Json();
    for (const auto& tool : tools_) lasting["tools"].push_back(tool.listing());
    return lasting;
}

void Server::start_call(const Json& id, const Json& parameters, const Respond& finish) {
    const auto name = parameters.value("name", "");
    const auto tool = std::ranges::find(tools_, name, &Tool::name);
    if (tool == tools_.end()) throw InputError("there is no tool '{}'", name);
    const auto token = parameters.value("_meta", Json::object()).value("progressToken", Json());

    const std::scoped_lock lock(mutex_);
    const auto pending = pending_.insert(pending_.end(), {id, token});
    const auto progress = [this, pending](std::string_view activity) {
        const std::scoped_lock reporting(mutex_);
        if (activity.empty()) return;
        pending->activity = activity;
        report(*pending);
    };
    const Call call{parameters.value("arguments", Json()), pending->stop.get_token(), progress};
    (tool->kind == Tool::Kind::Reads ? readers_ : workers_).add([this, tool, call, pending, finish] {
        const auto result = call.stop.stop_requested() ? Json() : tool->result_of(call);
        const std::scoped_lock ending(mutex_);
        if (!call.stop.stop_requested()) finish(result);
        pending_.erase(pending);
    });
}

void Server::cancel(const Json& id) {
    const std::scoped_lock lock(mutex_);
    for (auto& call : pending_) {
        if (call.id == id) call.stop.request_stop();
    }
}

bool Server::keep_alive(const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    for (auto& call : pending_) {
        if (stop.stop_requested() || has_client_gone) call.stop.request_stop();
        if (std::chrono::steady_clock::now() - call.last_report > kLongestSilence) report(call);
    }
    return !pending_.empty();
}

void Server::report(Pending& call) {
    call.last_report = std::chrono::steady_clock::now();
    if (call.progress_token.is_null() || call.stop.stop_requested()) return;
    send({{"jsonrpc", "2.0"},
          {"method", "notifications/progress"},
          {"params",
           {{"progressToken", call.progress_token},
            {"progress", ++call.reports},
            {"message", call.activity}}}});
}

}  // namespace evokernel::mcp
