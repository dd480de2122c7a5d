#pragma once

#include <optional>

#include "core/domain/json.h"
#include "core/domain/problem.h"
#include "core/execute/sandbox.h"
#include "core/task/python_environment.h"

namespace evokernel {

/// The bridge's own code failed on one task. It can still serve others.
struct BridgeFault : EnvironmentError {
    using EnvironmentError::EnvironmentError;
};

/// The sandboxed Python process that holds PyTorch. It starts on first use, and serves one request at a time.
class Bridge {
public:
    /// A child of the bridge that has loaded one task. Throws InputError where the task is at fault.
    class Conversation {
    public:
        Conversation(const Conversation&) = delete;
        ~Conversation();

        Json receive();
        Json ask(const Json& message);

        /// Where the child writes its files.
        const fs::path& folder() const { return folder_; }

        /// Waits for the child to end, after its last answer.
        void finish();

    private:
        friend class Bridge;
        Conversation(Bridge& bridge, std::string task_name, Json request, const std::vector<fs::path>& files);
        Json next_message();

        Bridge& bridge_;
        std::string task_name_;
        TemporaryFolder root_;
        fs::path folder_;  ///< deep in `root_`, so that the task's folder has parents
        bool finished_ = false;
    };

    /// A candidate's Python could take its bridge over, so it gets one that is never asked for an answer.
    enum class Serves { Tasks, Candidates };

    /// Without a `grant`, PyTorch sees no GPU or NPU.
    Bridge(const Sandbox& sandbox, std::stop_token stop, Serves serves, Grant grant = {});

    /// Lets Python read `folder` from now on, if it exists.
    void show(const fs::path& folder);

    /// Starts `request`'s action on the task of `problem`, at its sizes, type and mode. The child's
    /// folder starts with copies of `files`.
    Conversation open(const Problem& problem, Json request, const std::vector<fs::path>& files = {});

    const PythonEnvironment& python();

private:
    void start();

    const Sandbox& sandbox_;
    std::stop_token stop_;
    Serves serves_;
    Grant grant_;
    TemporaryFolder exchange_;
    std::vector<fs::path> shown_;
    std::optional<PythonEnvironment> python_;
    std::optional<Process> process_;
};

/// Changes whenever the bridge's code does, so that its cached results are made again.
const std::string& bridge_version();

}  // namespace evokernel
