#pragma once

#include <optional>
#include <string_view>

#include "core/domain/candidate.h"

namespace evokernel {

/// What a language model's reply comes to.
struct Reading {
    Candidate candidate;
    std::string complaint;    ///< why it holds no kernel, in words for the model
    bool is_cut_off = false;  ///< it ends in the middle of its reasoning or its code
};

/// Finds the kernel among prose, reasoning and other blocks. An edit, or some files of a project, change
/// `base`.
Reading read_reply(std::string_view reply, const Source& base);

/// What is left of a reply without its reasoning; nothing if the reasoning never ends.
std::optional<std::string> without_reasoning(std::string_view reply);

}  // namespace evokernel
