#include "app/mcp/server.h"

#include <poll.h>
#include <unistd.h>

#include <cstdio>

#include "core/base/error.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/domain/json.h"

namespace evokernel::mcp {
namespace {

// Newest first. They do not differ in what we use.
constexpr std::array kProtocolVersions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr int kPollMilliseconds = 100;

enum class Code {
    Parse = -32700,
    InvalidRequest = -32600,
    NoSuchMethod = -32601,
    InvalidParameters = -32602
};

Json failure(const Json& id, Code code, std::string_view message) {
    return {
        {"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}};
}

void send(const Json& message) {
    fmt::print("{}\n", printable_json(dump(message)));
    flush_output();
}

/// Nothing once the input has ended or `stop` is requested, which a blocking read would not notice.
std::optional<std::string> read_line(std::string& pending, const std::stop_token& stop) {
    std::array<char, 1 << 16> bytes{};
    while (!contains(pending, "\n")) {
        pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
        if (stop.stop_requested()) return std::nullopt;
        if (poll(&input, 1, kPollMilliseconds) <= 0) continue;
        const auto count = read(STDIN_FILENO, bytes.data(), bytes.size());
        if (count <= 0) return pending.empty() ? std::nullopt : std::optional(std::exchange(pending, ""));
        pending.append(bytes.data(), static_cast<std::size_t>(count));
    }
    auto line = pending.substr(0, pending.find('\n'));
    pending.erase(0, line.size() + 1);
    return line;
}

bool has_type(const Json& value, std::string_view type) {
    return type == "integer" ? value.is_number_integer() : type == value.type_name();
}

/// The arguments without their nulls, which agents send for what they mean to leave out.
Json checked_arguments(const Tool& tool, const Json& given) {
    if (!given.is_object() && !given.is_null()) throw InputError("the arguments must be an object");
    auto arguments = Json::object();
    std::vector<std::string> names;
    for (const auto& [name, type, description, is_required] : tool.parameters) {
        names.push_back(name);
        const bool is_given = given.contains(name) && !given[name].is_null();
        if (is_required && !is_given) throw InputError("`{}` is needed: {}", name, description);
        if (is_given && !has_type(given[name], type)) throw InputError("`{}` must be of type {}", name, type);
        if (is_given) arguments[name] = given[name];
    }
    for (const auto& entry : given.items()) {
        if (std::ranges::count(names, entry.key()) == 0)
            throw InputError("{} takes no `{}`. It takes: {}", tool.name, entry.key(), join(names, ", "));
    }
    return arguments;
}

Json text_content(const std::string& text) { return Json::array({{{"type", "text"}, {"text", text}}}); }

}  // namespace

void Server::serve(const std::stop_token& stop) {
    std::string pending;
    while (const auto line = read_line(pending, stop)) {
        if (trim(*line).empty()) continue;
        const auto message = parse_input(*line);
        const auto reply =
            message.is_discarded()
                ? failure(nullptr, Code::Parse,
                          fmt::format("the line is not JSON, or is nested over {} deep", kDeepestJson))
                : answer(message);
        if (!reply.is_null()) send(reply);
    }
}

Json Server::answer(const Json& message) {
    if (!message.is_object()) return failure(nullptr, Code::InvalidRequest, "a message must be one object");
    if (!message.contains("id") || !message.contains("method"))
        return nullptr;  // a notification, or a response
    const auto& id = message["id"];
    const auto& method = message["method"];
    const auto success = [&](const Json& result) {
        return Json{{"jsonrpc", "2.0"}, {"id", id}, {"result", result}};
    };
    try {
        const auto parameters = message.value("params", Json::object());
        if (method == "initialize") return success(initialise(parameters));
        if (method == "ping") return success(Json::object());
        if (method == "tools/list") return success(list_tools());
        if (method == "tools/call") return success(call_tool(parameters));
    } catch (const std::exception& error) {
        return failure(id, Code::InvalidParameters, error.what());
    }
    return failure(id, Code::NoSuchMethod, "there is no method " + dump(method));
}

Json Server::initialise(const Json& parameters) const {
    const auto asked = parameters.value("protocolVersion", "");
    return {{"protocolVersion",
             std::ranges::count(kProtocolVersions, asked) > 0 ? asked : kProtocolVersions.front()},
            {"capabilities", {{"tools", Json::object()}}},
            {"serverInfo", {{"name", "evokernel"}, {"version", EVOKERNEL_VERSION}}},
            {"instructions", instructions_}};
}

Json Server::list_tools() const {
    auto list = Json::array();
    for (const auto& tool : tools_) {
        Json schema{{"type", "object"},
                    {"properties", Json::object()},
                    {"required", Json::array()},
                    {"additionalProperties", false}};
        for (const auto& [name, type, description, is_required] : tool.parameters) {
            schema["properties"][name] = {{"type", type}, {"description", description}};
            if (std::string_view(type) == "array") schema["properties"][name]["items"] = {{"type", "string"}};
            if (is_required) schema["required"].push_back(name);
        }
        list.push_back({{"name", tool.name},
                        {"description", tool.description},
                        {"inputSchema", schema},
                        {"annotations", {{"readOnlyHint", tool.only_reads}, {"destructiveHint", false}}}});
    }
    return {{"tools", list}};
}

Json Server::call_tool(const Json& parameters) {
    const auto name = parameters.value("name", "");
    const auto tool = std::ranges::find(tools_, name, &Tool::name);
    if (tool == tools_.end()) throw InputError("there is no tool '{}'", name);
    progress_token_ = parameters.value("_meta", Json::object()).value("progressToken", Json());
    try {
        const auto result = tool->call(checked_arguments(*tool, parameters.value("arguments", Json())));
        return {{"content", text_content(dump(result))}, {"structuredContent", result}, {"isError", false}};
    } catch (const std::exception& error) {
        return {{"content", text_content(error.what())}, {"isError", true}};
    }
}

void Server::report_progress(const std::string& message) {
    if (progress_token_.is_null()) return;
    send({{"jsonrpc", "2.0"},
          {"method", "notifications/progress"},
          {"params", {{"progressToken", progress_token_}, {"progress", ++progress_}, {"message", message}}}});
}

}  // namespace evokernel::mcp
