#pragma once

#include "core/domain/attempt.h"

// What became of attempts, in words for a language model.
namespace evokernel {

/// A verdict's complaint and warnings in a fenced block; empty if it has neither.
std::string feedback_on(const Verdict& verdict);

/// A line for each of the latest.
std::string list_of(std::vector<const Attempt*> attempts);

/// The latency of an attempt that has one, with its profile and its busiest lines.
std::string profile_of(const Attempt& attempt);

}  // namespace evokernel
