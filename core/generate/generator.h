#pragma once

#include <tl/expected.hpp>

#include "core/domain/attempt.h"
#include "core/domain/method.h"
#include "core/domain/problem.h"
#include "core/llm/chat.h"

namespace evokernel {

/// A banned item, with the steps that no schedule may have while it is.
struct Ban {
    const MemoryItem* item = nullptr;
    std::string steps;
};

/// All that a generator is shown for one attempt.
struct Context {
    const Problem& problem;
    std::vector<const Attempt*> history;   ///< the problem's attempts, the start point's children among them
    const Attempt* start = nullptr;        ///< null while drafting
    std::vector<const MemoryItem*> items;  ///< in the order of their choice
    std::uint64_t seed = 0;
    CheckSettings check;
    std::int64_t most_tokens = 0;  ///< of a prompt, if the model has refused a longer one
    Method method;

    /// One that does nothing for the start point is not among `items`, but may apply after them.
    std::vector<const MemoryItem*> pins;
    std::vector<Ban> bans;
    bool is_redo = false;   ///< it is to use all its items, even if that repeats a kernel
    bool is_exact = false;  ///< it is to use all its items, which were chosen to go together

    // For a generator that applies recipes.
    std::optional<Schedule> base;              ///< in the place of the start point's schedule
    std::map<std::string, std::string> steps;  ///< by item, in the place of its recipe's

    TaskWishes wishes;

    bool is_pinned(const MemoryItem* item) const { return std::ranges::count(pins, item) > 0; }

    Stage stage() const { return start == nullptr ? Stage::Drafting : Stage::Refining; }
    const Attempt* last() const { return history.empty() ? nullptr : history.back(); }
    const Attempt* best() const {
        const Attempt* fastest = nullptr;
        for (const auto* attempt : history) fastest = attempt->verdict.is_new_best() ? attempt : fastest;
        return fastest;
    }
};

/// What a language model must be asked before there is a candidate.
struct Question {
    ChatRequest request;
    Source base;       ///< the source that an edit in the reply applies to
    Source kept;       ///< the user's own project, if the reply must keep its layout and signature
    std::string part;  ///< that it is about, if any
    int tool_calls = 0;
    bool has_own_calls = false;  ///< tools are called by the API's means, and the prompt has no word of them
    bool asks_what_helped = false;
};

struct Proposal {
    Candidate candidate;  ///< empty if there is a question

    /// The items that shape the candidate, each with what it did. Only these earn credit.
    std::map<std::string, std::string> used;

    std::optional<Question> question;

    std::map<std::string, std::vector<Change>> changes;  ///< that each item's recipe made
    std::optional<Schedule> base;                        ///< if those were not applied to the start point
    std::map<std::string, std::string> unused;           ///< why, for each of the other items
};

class ScheduleSpace;

/// A generator that applies recipes can tell what they would do, before any is chosen. These throw
/// compiler::Unsupported.
class RecipeUser {
public:
    virtual ScheduleSpace& space(const Problem& problem) = 0;

    /// With all of the context's items and pins. Its start point, if it has one, must have a schedule.
    virtual Schedule schedule_for(const Context& context) = 0;

    /// Whether no attempt has tried its kernel.
    virtual bool is_new(const Context& context, const Schedule& schedule) = 0;

protected:
    ~RecipeUser() = default;
};

/// Turns a context into a candidate, or into the question whose answer will be one. It never waits.
class Generator {
public:
    virtual ~Generator() = default;

    virtual std::string name() const = 0;

    /// Who answers its questions. A generator with a model reads prose: retrieval then matches by meaning,
    /// and adds API templates.
    virtual const ChatModel* model() const { return nullptr; }

    virtual RecipeUser* recipe_user() { return nullptr; }

    /// Whether the answer will be a whole operator project, which takes API templates of its own.
    virtual bool writes_project(const Context& /*context*/) const { return false; }

    /// Words for the work that it will be asked about, which say what API it needs. None if it needs none.
    virtual std::optional<std::vector<std::string>> api_needs(const Context& /*context*/) { return {}; }

    /// How it wants `items` places of context shared out.
    virtual std::vector<Quota> quotas(Stage stage, std::size_t items) const = 0;

    /// Whether `item` is of a sort that it has any use for. Others are not even ranked.
    virtual bool considers(Stage /*stage*/, const MemoryItem& /*item*/) const { return true; }

    /// Why it could not use `item` here, if it could not.
    virtual std::optional<std::string> objection(const Context& context, const MemoryItem& item) = 0;

    /// Fails, with the reason, if it has nothing to offer from this start point.
    virtual tl::expected<Proposal, std::string> generate(const Context& context) = 0;
};

}  // namespace evokernel
