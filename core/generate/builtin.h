#pragma once

#include "core/backend/language/language.h"
#include "core/domain/authorship.h"
#include "core/generate/generator.h"
#include "core/generate/schedule_space.h"

namespace evokernel {

/// The tensor compiler as a generator. It applies retrieved recipes to its start point's schedule, or for a
/// draft to an empty one. It does no search of its own.
class BuiltinGenerator : public Generator, public RecipeUser {
public:
    std::string name() const override { return std::string(kBuiltInGenerator); }
    RecipeUser* recipe_user() override { return this; }

    std::vector<Quota> quotas(Stage stage, std::size_t items) const override;
    bool considers(Stage stage, const MemoryItem& item) const override;
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override;
    tl::expected<Proposal, std::string> generate(const Context& context) override;

    ScheduleSpace& space(const Problem& problem) override { return spaces_.of(problem); }
    Schedule schedule_for(const Context& context) override;
    bool is_new(const Context& context, const Schedule& schedule) override {
        return !repeated_attempt(context, schedule);
    }

private:
    using Items = std::vector<const MemoryItem*>;

    /// What some items make of the start point.
    struct Revision {
        struct Edit {
            const MemoryItem* item = nullptr;
            std::string title;
            std::string effect;
            Schedule result;
        };
        Schedule base;
        std::vector<Edit> edits;

        const Schedule& schedule() const { return edits.empty() ? base : edits.back().result; }
    };

    std::optional<std::string> objection_to_recipe(const Context& context, const MemoryItem& item);
    Proposal revise(const Context& context);
    void note_unused(const Context& context, const Items& applied, Proposal& proposal);

    /// The start point under the bans, with each of `items` in turn that changes it.
    Revision revised(const Context& context, const Items& items);

    /// The same kernel, from only those items without which it would be another.
    Revision revised_by_fewest(const Context& context, const Items& items);

    /// What one item makes of `schedule`, if anything.
    std::optional<Revision::Edit> edited(const Context& context, const Schedule& schedule,
                                         const MemoryItem& item);
    std::string steps_of(const Context& context, const MemoryItem& item);

    /// The number of the attempt that `schedule` would repeat.
    std::optional<int> repeated_attempt(const Context& context, const Schedule& schedule);

    /// `schedule` with the nearest untried change to a constant of a body, and that change in words.
    std::optional<std::pair<Schedule, std::string>> tuned_body(const Context& context,
                                                               const Schedule& schedule);

    ScheduleSpaces spaces_;
};

}  // namespace evokernel
