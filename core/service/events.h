#pragma once

#include <functional>
#include <variant>

#include "core/domain/memory_item.h"
#include "core/records/problem_record.h"
#include "core/service/options.h"
#include "core/service/requests.h"
#include "core/workspace/settings.h"

/// What the engine tells its clients, as plain values that they may keep.
namespace evokernel::events {

/// The memory follows in batches, so that a window need not wait for it.
struct Opened {
    fs::path workspace;
    std::vector<ProblemRecord> problems;
    bool is_read_only = false;
};

struct ProblemAdded {
    ProblemRecord record;
};

/// What the engine is busy with.
struct Activity {
    std::string text;
};

struct AttemptRecorded {
    Attempt attempt;
};

/// Rows that are new, or whose values or steering changed.
struct MemoryChanged {
    std::vector<MemoryRow> rows;
    bool is_news = true;  ///< false for what the workspace held already
    std::vector<std::string> removed;
};

struct BaselineMeasured {
    Baseline baseline;
};

struct ProblemStopped {
    std::string problem;
    std::string reason;
    StopCause cause = StopCause::BudgetSpent;
};

/// Something that a user should know and need not act on at once: a retry, a prompt that awaits its reply.
struct Note {
    std::string text;
    bool is_result = false;  ///< of something that they asked for
};

/// A call to a model gave nothing to verify. It costs neither an attempt nor any value.
struct CallFailed {
    std::string problem;
    std::string message;
};

/// Calls keep failing, so the run waits to be resumed.
struct Halted {
    std::string cause;
};

struct Failure {
    std::string message;
};

/// A prompt is written. Unless it is held for editing, it is also on its way.
struct Prompted {
    std::string call;  ///< names it in the events and commands that follow
    std::string problem;
    std::string model;
    std::string text;
    bool is_held = false;
    bool awaits_person = false;  ///< who is to paste the reply
};

struct ReplyGrew {
    std::string call;
    std::string piece;
};

struct CallEnded {
    std::string call;
    Usage usage;
    std::string failure;  ///< empty if there is a reply to verify
};

/// What is waiting to be applied to a problem's next attempt.
struct Guided {
    std::string problem;
    std::string start;  ///< a commit
    std::string note;
};

struct Wished {
    std::string problem;
    TaskWishes wishes;
};

/// An attempt that is on no record.
struct EditTried {
    Attempt attempt;
};

/// The settings and the generators that are in force.
struct Configured {
    Settings settings;
    std::string drafter;  ///< as attempts name their author
    std::string refiner;
    EngineOptions options;
    bool drafts_by_prompt = false;
    bool refines_by_prompt = false;
    bool holds_prompts = false;
};

/// Only the first two gates, of a source that is not recorded.
struct Compiled {
    std::string problem;
    Source source;
    Verdict verdict;
};

/// Pausing lasts until the attempts in hand are recorded.
enum class RunState { Idle, Running, Paused, Pausing };
struct StateChanged {
    RunState state = RunState::Idle;
};

/// What requests::KeepEdit has kept, by name. It comes before Opened.
struct EditsLoaded {
    std::map<std::string, std::string> edits;
};

struct Answered {
    int ticket = 0;
    requests::Any request;
};

}  // namespace evokernel::events

namespace evokernel {

using Event =
    std::variant<events::Opened, events::ProblemAdded, events::Activity, events::AttemptRecorded,
                 events::MemoryChanged, events::BaselineMeasured, events::ProblemStopped, events::Note,
                 events::CallFailed, events::Halted, events::Failure, events::StateChanged, events::Prompted,
                 events::ReplyGrew, events::CallEnded, events::Guided, events::Configured, events::Compiled,
                 events::EditsLoaded, events::Answered, events::Wished, events::EditTried>;
using EventSink = std::function<void(const Event&)>;

}  // namespace evokernel
