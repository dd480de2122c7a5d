#pragma once

#include "core/generate/generator.h"

namespace evokernel {

/// Who writes and who reviews in one run.
struct Roles {
    std::shared_ptr<Generator> drafter;
    std::shared_ptr<Generator> refiner;
    std::shared_ptr<const ChatModel> auditor;  ///< may be null, as may the next
    std::shared_ptr<const ChatModel> summariser;

    const std::shared_ptr<Generator>& writer(bool has_start) const { return has_start ? refiner : drafter; }
    /// Whether the compiler is to do what it can before the model is asked.
    bool tunes_first() const { return drafter->recipe_user() != nullptr && refiner->model() != nullptr; }

    bool has_reviewer() const { return auditor || summariser; }
};

/// An attempt that has yet to be verified. With a question, it has yet to be written too.
struct Plan {
    Attempt attempt;
    std::optional<Question> question;
    std::shared_ptr<Generator> generator;
    std::string complaint;           ///< why the reply to the question held no kernel
    std::vector<std::string> notes;  ///< on how its candidate was taken, for its verdict
};

/// Adds a note to the end of the plan's prompt. False if it has none.
bool add_note(Plan& plan, const std::string& note);

/// What `generator` makes of a context, with what became of each item of `retrieval`; or why it makes
/// nothing.
tl::expected<Plan, std::string> plan_of(const std::shared_ptr<Generator>& generator, const Context& context,
                                        Retrieval retrieval);

}  // namespace evokernel
