#pragma once

#include "core/verify/verifier.h"
#include "core/workspace/database.h"

namespace evokernel {

/// Verdicts that several runs share, by problem, source and emulator. Only modelled ones are kept, since a
/// measured time means something only beside its rival's.
class VerdictCache {
public:
    /// With no file, it keeps nothing.
    explicit VerdictCache(const fs::path& file);

    /// The verdict that `verify` gives, or gave before.
    Verdict verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                    const std::optional<Rival>& rival, const std::function<Verdict()>& verify);

private:
    std::optional<Database> database_;
    std::map<std::string, std::string> emulators_;  ///< each target's, by its hash
};

}  // namespace evokernel
