#pragma once

#include "core/service/batch_runner.h"

namespace evokernel {

/// What a person has left for the next attempts, kept in the workspace so that closing the window loses none:
/// notes, start points, and prompts that wait to be sent.
class SavedSteering {
public:
    explicit SavedSteering(const fs::path& workspace) : file_(workspace / "edits" / "pending.json") {}

    /// Gives `steering` what was left for the problems of `records`. Throws InputError if the file is
    /// damaged.
    void load(const Records& records, PendingSteering& steering);

    /// Holds again the prompts for which there is a model now, and says whether there were any.
    bool hold_prompts(BatchRunner& runner);

    void save(const PendingSteering& steering, const BatchRunner& runner);

private:
    fs::path file_;
    std::vector<HeldPrompt> without_model_;
    std::string saved_;
};

}  // namespace evokernel
