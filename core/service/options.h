#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/paths.h"
#include "core/domain/method.h"
#include "core/domain/verdict.h"

namespace evokernel {

class ChatModel;

/// What a client may set for one run. Anything absent comes from the workspace's settings.
struct EngineOptions {
    fs::path workspace = paths::user_data() / "workspace";
    fs::path verdict_cache;       ///< a file in which runs share their modelled verdicts, if any
    bool shares_timings = false;  ///< and their measured ones
    bool times_pytorch = true;
    std::optional<int> paper_trials;
    std::string generator = "builtin";
    std::string refiner;     ///< empty if the generator refines too
    std::string auditor;     ///< a model for the audit, if any
    std::string summariser;  ///< a model that words experiences, if any
    AnswerForm answer = AnswerForm::Any;
    std::optional<double> max_cost;
    std::optional<std::int64_t> max_tokens;
    std::optional<int> budget;
    std::optional<int> tool_calls;
    std::optional<Strategy> strategy;
    std::uint64_t seed = 0;
    CheckSettings check;
    bool allow_no_sandbox = false;
    std::shared_ptr<const ChatModel> agent;  ///< stands for a client that answers the prompts itself
    std::vector<std::string>
        hosts;             ///< of the user's, or "local"; if none, those that list a problem's target
    bool screens = false;  ///< a device's candidate goes to its emulator first
};

}  // namespace evokernel
