#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <stop_token>

#include "core/domain/json.h"

namespace evokernel::mcp {

struct Parameter {
    std::string name;
    std::string type;  ///< as JSON Schema names it
    std::string description;
    bool is_required = false;
};

struct Tool {
    std::string name;
    std::string description;
    std::vector<Parameter> parameters;
    bool only_reads = true;

    /// Gets arguments that fit the parameters. Whatever it throws goes back to the agent as the tool's error.
    std::function<Json(const Json& arguments)> call;
};

/// The Model Context Protocol's tools, as JSON-RPC with one message on each line of standard input and
/// output.
class Server {
public:
    explicit Server(std::string instructions) : instructions_(std::move(instructions)) {}
    void add(Tool tool) { tools_.push_back(std::move(tool)); }

    /// Answers requests one at a time, until the input ends or `stop` is requested.
    void serve(const std::stop_token& stop);

    /// Tells the client what the current call is busy with, if it asked to be told.
    void report_progress(const std::string& message);

private:
    Json answer(const Json& message);
    Json initialise(const Json& parameters) const;
    Json list_tools() const;
    Json call_tool(const Json& parameters);

    std::string instructions_;
    std::vector<Tool> tools_;
    Json progress_token_;
    int progress_ = 0;
};

}  // namespace evokernel::mcp
