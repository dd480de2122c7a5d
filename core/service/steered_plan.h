#pragma once

#include "core/service/planner.h"

// What a person may do to a plan between its making and its call. Each is noted in the attempt.
namespace evokernel {

/// Adds a note to the end of the plan's prompt. False if it has none.
bool add_note(Plan& plan, const std::string& note);

/// Replaces the prompt. An item that is no longer in it earns no credit.
void replace_prompt(Plan& plan, const std::string& text);

}  // namespace evokernel
