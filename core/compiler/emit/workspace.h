#pragma once

#include <map>
#include <set>

#include "core/compiler/emit/code.h"

namespace evokernel::compiler {

/// Where temporaries lie in the workspace, at the largest sizes. Those that are never live at once share
/// room.
struct WorkspaceLayout {
    /// For those of `buffers` that are temporaries.
    WorkspaceLayout(const Plan& plan, const std::set<BufferId>& buffers);

    std::map<BufferId, std::int64_t>
        offsets;  ///< in bytes, from the start of the shared part or of a thread's
    std::int64_t shared_bytes = 0;
    std::int64_t thread_bytes = 0;  ///< for the buffers that live within a slice
};

/// Writes `workspace_bytes`, if any are needed, opens `run`, and names the sizes that vary.
void open_run(Code& code, const Plan& plan, std::int64_t workspace_bytes, bool uses_stream);

}  // namespace evokernel::compiler
