#pragma once

#include "core/backend/language/language.h"
#include "core/generate/generator.h"

namespace evokernel {

/// The tensor compiler as a generator. A draft is the plain lowering, and a refinement applies retrieved
/// recipes to its start point's schedule. It does no search of its own.
class BuiltinGenerator : public Generator {
public:
    std::string name() const override { return "builtin"; }

    std::vector<Quota> quotas(Stage stage, std::size_t items) const override;
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override;
    tl::expected<Proposal, std::string> generate(const Context& context) override;

private:
    struct Lowered {
        compiler::Compiler compiler;
        std::map<Schedule, std::string> fingerprints;  ///< a hash of each schedule's kernel

        const std::string& fingerprint(const Schedule& schedule);
    };

    Lowered& lowered(const Problem& problem);
    Proposal draft(const Context& context);
    Proposal refine(const Context& context);

    /// The number of the attempt that `schedule` would repeat.
    std::optional<int> repeated_attempt(const Context& context, const Schedule& schedule);
    Candidate candidate(const Problem& problem, Schedule schedule, std::string summary);

    std::map<std::string, Lowered> problems_;
};

}  // namespace evokernel
