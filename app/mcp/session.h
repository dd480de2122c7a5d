#pragma once

#include "app/cli/arguments.h"
#include "app/mcp/tool.h"
#include "core/service/engine.h"

namespace evokernel::mcp {

constexpr auto kAgent = "mcp agent";

/// What one lane holds of the workspace. It opens each thing when that is first needed, so it takes the
/// writer's lock only to write. It belongs to its lane's thread.
class Session {
public:
    explicit Session(const cli::Arguments& arguments);

    /// A tool's function, which runs `work` so that its call can be cancelled and tells of its progress.
    std::function<Json(const Call&)> serving(std::function<Json(const Json& arguments)> work);

    void close();

    const cli::Arguments& arguments() const { return arguments_; }
    const EngineOptions& options() const { return options_; }
    const Call& call() const { return *call_; }

    /// Throws EnvironmentError while another program writes to the workspace.
    Engine& writer();

    /// The writer's, or else the workspace as it stood when this call began.
    const Records& records();
    Search& search();
    TriedAttempt try_out(const ProblemRecord& record, const Submission& submission,
                         const std::string& parent);

    /// The one that `arguments` name. Throws InputError.
    const ProblemRecord& problem_in(const Json& arguments);
    std::string target_in(const Json& arguments);

    /// For the writer's events, while it is set.
    EventSink listener;

    /// They outlast a writer that was cancelled.
    Engine::Baselines baselines;

private:
    void follow(const Event& event) const;
    void forget_stale_view();

    const cli::Arguments& arguments_;
    EngineOptions options_;
    const Call* call_ = nullptr;
    std::stop_source stop_;
    std::optional<Engine> engine_;
    std::string view_version_;
    std::optional<Records> view_;
    std::optional<Search> search_;
    std::optional<Verifiers> verifiers_;
};

}  // namespace evokernel::mcp
