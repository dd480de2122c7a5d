#pragma once

#include "core/verify/verifier.h"
#include "core/workspace/database.h"

namespace evokernel {

/// Verdicts that several runs share, by problem, source and what ran it.
class VerdictCache {
public:
    /// With no file, it keeps nothing. A measured time means something only beside its rival's, so one is
    /// kept only `with_timings`, and then as the rival's time over the speed-up.
    VerdictCache(const fs::path& file, bool with_timings);

    /// The verdict that `verify` gives, or gave before.
    Verdict verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                    const std::optional<Rival>& rival, const std::function<Verdict()>& verify);

private:
    std::optional<Database> database_;
    bool with_timings_;
    std::map<std::string, std::string> runners_;  ///< each target's emulator or machine, by its hash
};

}  // namespace evokernel
