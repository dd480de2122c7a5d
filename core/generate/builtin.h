#pragma once

#include "core/backend/language/language.h"
#include "core/domain/authorship.h"
#include "core/generate/generator.h"

namespace evokernel {

/// The tensor compiler as a generator. A draft is the plain lowering, and a refinement applies retrieved
/// recipes to its start point's schedule. It does no search of its own.
class BuiltinGenerator : public Generator {
public:
    std::string name() const override { return std::string(kBuiltInGenerator); }

    std::vector<Quota> quotas(Stage stage, std::size_t items) const override;
    bool considers(Stage stage, const MemoryItem& item) const override;
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override;
    tl::expected<Proposal, std::string> generate(const Context& context) override;

private:
    using Items = std::vector<const MemoryItem*>;

    struct Lowered {
        compiler::Compiler compiler;
        std::map<std::string, compiler::Outline> outlines;
        std::map<std::string, std::string> adapted_steps;

        const compiler::Outline& outline(const Schedule& schedule);
        bool are_alike(const Schedule& a, const Schedule& b);

        /// `schedule` with more `steps`, less any of its own that those leave nothing to do for.
        Schedule with(Schedule schedule, const std::string& steps);

        /// The first of the recipe's needs that `schedule` and the task do not meet.
        std::optional<std::string> unmet_need(const Schedule& schedule, const Recipe& recipe);

        /// Why `steps` leave the kernel of `schedule` as it is; nothing if they change it.
        std::optional<std::string> idleness(const Schedule& schedule, const std::string& steps);
    };

    /// What some items make of the start point.
    struct Revision {
        struct Change {
            const MemoryItem* item = nullptr;
            std::string title;
            std::string effect;
        };
        Schedule schedule;
        std::vector<Change> changes;
    };

    Lowered& lowered(const Problem& problem);
    Schedule drafted_with(const Context& context, const MemoryItem& item);
    std::optional<std::string> objection_to_draft(const Context& context, const MemoryItem& item);
    Proposal draft(const Context& context);
    Proposal refine(const Context& context);

    /// The start point under the bans, with each of `items` in turn that changes it.
    Revision revised(const Context& context, const Items& items);

    /// The same kernel, from only those items without which it would be another.
    Revision revised_by_fewest(const Context& context, const Items& items);

    /// The number of the attempt that `schedule` would repeat.
    std::optional<int> repeated_attempt(const Context& context, const Schedule& schedule);

    /// `schedule` with the nearest untried change to a constant of a body, and that change in words.
    std::optional<std::pair<Schedule, std::string>> tuned_body(const Context& context,
                                                               const Schedule& schedule);
    Candidate candidate(const Problem& problem, Schedule schedule, std::string summary);

    std::map<std::string, Lowered> problems_;
};

}  // namespace evokernel
