#pragma once

#include <variant>

#include "core/domain/memory_item.h"
#include "core/domain/problem.h"
#include "core/domain/source.h"
#include "core/service/options.h"
#include "core/workspace/settings.h"

/// What a client may ask of a BackgroundEngine. Each is carried out before the next attempt starts.
namespace evokernel::commands {

/// A file, a folder or a sample's name.
struct AddTask {
    std::string name;
    TaskOptions options;
};

/// Runs every problem in the workspace that has budget left.
struct Start {};

/// Finishes the attempts in hand, and begins no more.
struct Pause {};

/// Makes one attempt, then pauses.
struct Step {
    std::string problem;
};

/// Drops the work in hand at once, and the tasks that are waiting to be added.
struct Stop {};

struct Steer {
    std::string item;
    Steering steering = Steering::Free;
    Reach reach;
};

struct PutItem {
    MemoryItem item;
};

/// An empty commit leaves the choice to the method again.
struct ChooseStart {
    std::string problem;
    std::string commit;
};

struct LeaveNote {
    std::string problem;
    std::string note;
};

struct Configure {
    Settings settings;
};

struct ChooseGenerators {
    EngineOptions options;
};

/// Whether each prompt waits for SendPrompt.
struct HoldPrompts {
    bool holds = false;
};

struct SendPrompt {
    std::string call;
    std::string text;
};

/// Drops a held prompt, so that it is written again with the steering as it stands now.
struct RewritePrompt {
    std::string call;
};

struct PasteReply {
    std::string call;
    std::string text;
};

struct RedoWithout {
    std::string commit;
    std::string item;
};

struct VerifyEdit {
    std::string problem;
    std::string parent;
    Source source;
};

struct Compile {
    std::string problem;
    Source source;
};

/// `form` is an ExportForm's name, and the rest is as in ExportOptions.
struct Export {
    std::string commit;
    std::string form;
    fs::path folder;
    bool as_found = false;
    bool falls_back = true;
};

/// Takes an emulated problem's best kernel to the real device.
struct Promote {
    std::string problem;
};

}  // namespace evokernel::commands

namespace evokernel {

using EngineCommand =
    std::variant<commands::AddTask, commands::Start, commands::Pause, commands::Step, commands::Stop,
                 commands::Steer, commands::PutItem, commands::ChooseStart, commands::LeaveNote,
                 commands::Configure, commands::ChooseGenerators, commands::HoldPrompts, commands::SendPrompt,
                 commands::RewritePrompt, commands::PasteReply, commands::RedoWithout, commands::VerifyEdit,
                 commands::Compile, commands::Export, commands::Promote>;

}  // namespace evokernel
