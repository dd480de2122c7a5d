#pragma once

#include <memory>
#include <variant>

#include "core/base/files.h"
#include "core/domain/attempt.h"
#include "core/domain/inspection.h"
#include "core/domain/specimen.h"
#include "core/workspace/history_log.h"

/// What a client may ask to see. Each comes back in events::Answered, filled in as far as it could be. One
/// that has a `failure` tells its cause there, and any other in events::Failure.
namespace evokernel::requests {

// Of the storage.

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

/// The history's latest commits.
struct Commits {
    std::vector<LoggedCommit> commits;
    std::string failure;
};

struct CommitFiles {
    std::string commit;
    ProjectFiles files;
    std::string failure;
};

// Of the compiler.

/// A kernel's parts, and its schedule with every choice spelled out.
struct Parts {
    struct Shown : Part {
        std::vector<std::size_t> sources;  ///< the parts whose results it reads
        std::vector<int> lines;            ///< of the task
        std::vector<std::string> stages;
        FrozenPart frozen;        ///< as it would be
        double microseconds = 0;  ///< 0 if it was not timed
        double bound_us = 0;
    };

    Problem problem;
    Attempt attempt;
    std::vector<Shown> parts;
    std::string steps;
    std::string failure;
};

/// The kernel that `steps` give, with the bodies of `parent`.
struct Preview {
    Problem problem;
    Attempt parent;
    std::string steps;
    Source source;
    std::vector<Finding> remarks;  ///< at their lines of `steps`
    std::string failure;
};

/// Why the built-in generator cannot draft each problem, by its id, if it cannot.
struct DraftObstacles {
    std::vector<Problem> problems;
    std::map<std::string, std::string> obstacles;
};

// Of a kernel, which is run for the purpose.

struct Profiling {
    Specimen specimen;
    std::shared_ptr<const CallProfile> profile;
    std::string failure;
};

struct Assembly {
    Specimen specimen;
    std::vector<AssemblyLine> listing;
    std::string failure;
};

struct Tensors {
    Specimen specimen;
    std::string part;
    std::shared_ptr<const ComparedTensors> compared;
    std::string failure;
};

/// With a specimen, it ends any earlier session and begins one. Without, it makes `move` in the one that
/// there is.
struct Debug {
    std::optional<Specimen> specimen;
    DebugMove move;
    std::optional<TensorByte> writer_of;
    std::shared_ptr<const DebugState> state;
    std::string failure;
};

struct EndDebugging {};

// Of the engine, between its attempts.

/// What Step would make of a problem now.
struct NextAttempt {
    std::string problem;
    std::optional<Attempt> attempt;  ///< with no verdict, and with no kernel if a model is to write it
    std::string part;                ///< that a model would be asked about
    std::string stop_reason;         ///< why a run would not make it, if it would not
    std::string failure;
};

struct MemorySearch {
    std::string target;
    std::string text;
    std::vector<std::pair<std::string, double>> found;  ///< items with their similarity, the best first
    std::string embedder;
    std::string failure;
};

/// An item's value in each context that it has met, and how it would fare in a problem's next attempt.
struct ItemStanding {
    struct InContext {
        std::string context;
        Value value;  ///< its visits are those in that context
    };

    std::string item;
    std::string target;
    std::string problem;  ///< may be empty
    std::vector<InContext> values;
    std::string rank;  ///< in words
    std::string failure;
};

using Any = std::variant<Attempts, Item, KeepEdit, SaveTask, WriteCopy, ReadCopy, Commits, CommitFiles, Parts,
                         Preview, DraftObstacles, Profiling, Assembly, Tensors, Debug, EndDebugging,
                         NextAttempt, MemorySearch, ItemStanding>;

}  // namespace evokernel::requests
