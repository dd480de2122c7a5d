#pragma once

#include "core/verify/verifier.h"
#include "core/workspace/database.h"

namespace evokernel {

/// Verdicts that several runs share, by problem, source and what ran it.
class VerdictCache {
public:
    using Verify = std::function<Verdict(const std::optional<Rival>&)>;

    /// With no file, it keeps nothing. Measured times are kept only `with_timings`. The machine drifts, so
    /// each is then taken beside one yardstick: the first kernel of its problem that was timed.
    VerdictCache(const fs::path& file, bool with_timings);

    /// The verdict that `verify` gives, or gave before.
    Verdict verdict(const Problem& problem, const Source& source, const CheckSettings& check,
                    const std::optional<Rival>& rival, const Verify& verify);

private:
    Verdict on_one_scale(const std::string& scale, const Source& source, const Verify& verify);
    std::optional<Database> database_;
    bool with_timings_;
    std::map<std::string, std::string> runners_;  ///< each target's emulator or machine, by its hash
};

}  // namespace evokernel
