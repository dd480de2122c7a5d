#pragma once

#include <variant>

#include "core/domain/memory_item.h"
#include "core/domain/problem.h"
#include "core/domain/source.h"
#include "core/service/options.h"
#include "core/service/requests.h"
#include "core/workspace/settings.h"

/// What a client may ask of a BackgroundEngine. Each is carried out before the next attempt starts.
namespace evokernel::commands {

/// A file, a folder or a sample's name.
struct AddTask {
    std::string name;
    TaskOptions options;
};

/// Makes another problem of one's task, with other text or options.
struct ReviseTask {
    std::string problem;
    std::string name;
    std::string text;
    TaskOptions options;
    bool carries_best = true;
    bool archives_former = true;
};

/// Runs every problem that has budget left and is neither paused nor archived, or one alone.
struct Start {
    std::string problem;
};

/// Finishes the attempts in hand, and begins no more.
struct Pause {};

/// Makes one attempt, then pauses.
struct Step {
    std::string problem;
};

/// Drops the work in hand at once, a debugged kernel too, and the tasks that are waiting to be added.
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

struct SetWishes {
    std::string problem;
    TaskWishes wishes;
};

/// Has a model refine one part of an attempt. Where no generator is a model, the prompt goes to `exchange`.
struct HandToModel {
    std::string commit;
    std::string part;
};

/// Files or folders, as items like `pattern`.
struct AddDocuments {
    std::vector<std::string> paths;
    MemoryItem pattern;
};

struct ImportPack {
    fs::path file;
};

struct ExportPack {
    fs::path file;
};

/// A request that only the engine can fill in.
struct Ask {
    int ticket = 0;
    requests::Any request;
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
    std::string parent;  ///< empty for a kernel that is written anew
    Source source;
    std::optional<std::string> steps;  ///< a schedule, which is compiled in place of `source`
    std::string name;                  ///< if it has none, its first change names it
};

/// The same verdict, but nothing is recorded.
struct TryEdit {
    VerifyEdit edit;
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

/// One that fails does not stop the others.
struct ExportSeveral {
    std::vector<Export> orders;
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
                 commands::Compile, commands::Export, commands::Promote, commands::ReviseTask,
                 commands::SetWishes, commands::HandToModel, commands::AddDocuments, commands::ImportPack,
                 commands::ExportPack, commands::Ask, commands::TryEdit, commands::ExportSeveral>;

}  // namespace evokernel
