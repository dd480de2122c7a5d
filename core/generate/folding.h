#pragma once

#include "core/domain/candidate.h"
#include "core/domain/parted_source.h"

// Kernels as a language model is shown them, without what the compiler writes the same every time.
namespace evokernel {

/// C++ with a semicolon in the place of each function's body.
std::string signatures_of(std::string_view code);

/// A part in a fenced block, after the signatures of the helpers that it uses.
std::string shown_part(const PartedSource& source, const PartedSource::Part& part);

/// In fenced blocks: a generated kernel's schedule and the bodies that others wrote, or else all of the
/// source.
std::string shown_kernel(const Candidate& candidate);

/// What sets `after` apart from `before`: its new steps, and a diff of the rest. Not fenced.
std::string difference_between(const Candidate& before, const Candidate& after);

}  // namespace evokernel
