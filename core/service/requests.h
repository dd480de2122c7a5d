#pragma once

#include <variant>

#include "core/base/files.h"
#include "core/domain/attempt.h"

/// What a client may ask of a workspace's storage. Each comes back in events::Answered, filled in as far as
/// it could be.
namespace evokernel::requests {

/// Outlines go in, and whole attempts come back.
struct Attempts {
    std::vector<Attempt> attempts;
};

/// An item's code, and how its values on one target moved.
struct Item {
    struct Step {
        std::string commit;
        ValueUpdate update;
        double q = 0;  ///< after it
    };

    MemoryItem item;
    std::string target;
    std::vector<Step> history;
};

/// Keeps text that is not verified or sent yet, so that a crash loses none. No text drops it.
struct KeepEdit {
    std::string name;
    std::optional<std::string> text;
};

/// Pasted text becomes a file in the workspace, and never replaces another.
struct SaveTask {
    std::string name;
    std::string text;
    fs::path file;
};

/// Writes a kernel's files into a new folder, for the user's own editor.
struct WriteCopy {
    std::string name;
    ProjectFiles files;
    fs::path folder;
};

/// Brings those files up to date, unless one is missing, as in the middle of a save.
struct ReadCopy {
    fs::path folder;
    ProjectFiles files;
};

using Any = std::variant<Attempts, Item, KeepEdit, SaveTask, WriteCopy, ReadCopy>;

}  // namespace evokernel::requests
