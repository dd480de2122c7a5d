#pragma once

#include "core/domain/inspection.h"
#include "core/domain/specimen.h"
#include "core/verify/verifier.h"

namespace evokernel {

/// A specimen that is built, and has passed the rules. It gives no verdict, and nothing is recorded.
class BuiltSpecimen {
public:
    /// Throws InputError for a kernel that cannot be run here.
    BuiltSpecimen(const Sandbox& sandbox, Oracle& oracle, const std::stop_token& stop, Specimen specimen);
    BuiltSpecimen(const BuiltSpecimen&) = delete;

    const Specimen specimen;
    Oracle& oracle;
    const Toolchain toolchain;
    Verification verification;
    const Problem call;
    const fs::path library;
    const Trials trials;
    const Trial& trial;
};

/// On an emulator, with the whole run. Elsewhere it times the parts.
CallProfile profile_of(BuiltSpecimen& built);

/// After `part`, or of the outputs if the kernel has no such part.
ComparedTensors compared_tensors(BuiltSpecimen& built, const std::string& part);

/// For a target that runs on this machine's processors.
std::vector<AssemblyLine> assembly_of(const Toolchain& toolchain, const Problem& problem,
                                      const Source& source);

}  // namespace evokernel
