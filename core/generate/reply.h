#pragma once

#include <optional>
#include <string_view>

#include "core/domain/candidate.h"
#include "core/generate/edits.h"
#include "core/generate/markdown.h"

namespace evokernel {

/// What a language model's reply comes to.
struct Reading {
    Candidate candidate;
    std::string complaint;    ///< why it holds no kernel, in words for the model
    bool is_cut_off = false;  ///< it ends in the middle of its reasoning or its code
    bool is_whole = false;    ///< it has a kernel's entry point
    std::vector<Edit> edits;
};

/// Finds the kernel among prose, reasoning and other blocks. An edit, or some files of a project, change
/// `base`.
Reading read_reply(std::string_view reply, const Source& base);

/// The line that the prompt asks for, or else the first sentence of the prose.
std::optional<std::string> summary_in(const Markdown& parsed);

/// What is left of a reply without its reasoning; nothing if the reasoning never ends.
std::optional<std::string> without_reasoning(std::string_view reply);

}  // namespace evokernel
