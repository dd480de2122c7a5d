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

/// One call of a tool.
struct Call {
    Json arguments;  ///< that fit the tool's parameters
    std::stop_token stop;
    std::function<void(std::string_view)> progress;
};

struct Tool {
    /// Those that only read are answered at once, beside the others. The others take turns, in order.
    enum class Kind { Reads, Works, Writes };

    std::string name;
    std::string description;
    std::vector<Parameter> parameters;
    Kind kind = Kind::Reads;

    /// Whatever it throws goes back to the agent as the tool's error.
    std::function<Json(const Call&)> call;

    Json listing() const;

    /// The protocol's result, for the `arguments` as they were sent.
    Json result_of(Call given) const;
};

}  // namespace evokernel::mcp
