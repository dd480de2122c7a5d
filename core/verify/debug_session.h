#pragma once

#include "core/verify/specimen.h"

namespace evokernel {

/// An emulated kernel under the debugger. A run is the same every time, so going back is running again.
/// Its functions throw InputError.
class DebugSession {
public:
    /// Runs it once, to count its calls.
    explicit DebugSession(std::unique_ptr<BuiltSpecimen> built);

    /// At the first breakpoint, or else where it fails, or else at its first call.
    DebugState start(const std::vector<SourceLine>& breakpoints);

    DebugState move(const DebugMove& move);

    /// At the call that wrote a byte last.
    DebugState go_to_writer(const TensorByte& byte);

private:
    /// A process that is set up for a call, and has been told to `inspect` it so.
    void begin(const std::string& words);

    void restart();
    void run_to(std::uint64_t call);
    void go(std::uint64_t last_call, const std::string& words);
    void take(const KernelProcess::Answer& answer);
    std::string places_of(const std::vector<SourceLine>& breakpoints) const;

    std::unique_ptr<BuiltSpecimen> built_;
    std::optional<KernelProcess> process_;
    std::vector<CallStack> stacks_;  ///< by place
    std::vector<SourceLine> own_lines_;
    std::string failure_;  ///< with which the run ends, if it does not end well
    DebugState state_;
};

}  // namespace evokernel
