#pragma once

#include "core/service/rounds.h"

namespace evokernel {

/// What a person has left for the next attempts, kept in the workspace so that closing the window loses none:
/// notes, start points, and prompts that wait to be sent.
class Pending {
public:
    explicit Pending(const fs::path& workspace) : file_(workspace / "edits" / "pending.json") {}

    /// Gives `helm` what was left for the problems of `records`. Throws InputError if the file is damaged.
    void load(const Records& records, Helm& helm);

    /// Holds again the prompts for which there is a model now, and says whether there were any.
    bool hold_prompts(Rounds& rounds);

    void save(Rounds& rounds);

private:
    fs::path file_;
    std::vector<HeldPrompt> without_model_;
    std::string saved_;
};

}  // namespace evokernel
