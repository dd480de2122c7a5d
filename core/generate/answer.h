#pragma once

#include "core/generate/generator.h"

namespace evokernel {

/// A kernel that an answer may change, or stand for.
struct NamedKernel {
    std::string name;  ///< "#3", "try 2", or an item's id
    const Attempt* attempt = nullptr;
};

/// What a reply comes to.
struct ModelAnswer {
    Candidate candidate;
    std::string complaint;    ///< why it gives no kernel, in words for the model
    bool is_cut_off = false;  ///< it ends in the middle of its reasoning or its code
    std::vector<std::string> notes;
    const Attempt* base = nullptr;  ///< the kernel that it changes
};

/// Takes steps, bodies, edits or a whole kernel. The first three change the kernel that the reply names, or
/// else the question's. Edits that do not apply to that are made in the first of `kernels` that they fit.
ModelAnswer read_answer(std::string_view reply, const Question& question, const Problem& problem,
                        const std::vector<NamedKernel>& kernels, const std::string& author);

}  // namespace evokernel
