#pragma once

#include "core/llm/faults.h"

// A model that is newer than our rules teaches us its own, by what its server says when it refuses a request.
namespace evokernel::llm {

/// Changes `settings` so that `body` would not meet `fault` again, and says how. Nothing if no change would
/// do.
std::optional<std::string> adapt_to(const Fault& fault, const Json& body, std::int64_t prompt_tokens,
                                    ModelSettings& settings);

/// Raises the cap after a reply that reached `cap`, if it may be raised. Says what was done, or what the user
/// can do.
std::string raise_cap(std::int64_t cap, std::int64_t ceiling, ModelSettings& settings);

}  // namespace evokernel::llm
