#pragma once

#include "core/backend/tools.h"
#include "core/domain/problem.h"

namespace evokernel {

/// One `<<<>>>` as it was carried out.
struct RecordedLaunch {
    std::string kernel;  ///< as the source spells it, with any template arguments
    std::int64_t blocks = 0;

    /// Each is an expression over the tensors' names. A tiling structure of the library is statements that
    /// define `argument`, parted by kStatementBreak.
    std::vector<std::string> arguments;
};

constexpr char kStatementBreak = '\v';

struct LaunchRecording {
    std::int64_t workspace_bytes = 0;
    std::vector<RecordedLaunch> launches;
};

/// Runs a native file's host code, in the sandbox, and no kernel. `names` are for the inputs, the outputs and
/// the workspace. Throws InputError if a launch cannot be written down.
LaunchRecording record_launches(const Tools& tools, const Problem& problem, const std::string& source,
                                const std::vector<std::string>& names);

/// Builds and runs a program in `folder`, and reads the file `launches` that it writes: the bytes of the
/// workspace, then a line for each launch, with tabs between its kernel, blocks and arguments.
LaunchRecording run_recorder(const Tools& tools, const fs::path& folder, const Words& options,
                             const std::vector<fs::path>& includes);

}  // namespace evokernel
