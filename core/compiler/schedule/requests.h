#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/compiler/schedule/step.h"

namespace evokernel::compiler {

/// Why a step is idle, if no stage gave a reason of its own.
constexpr std::string_view kSuitsNoStage = "no stage suits it";

class Requests;

/// The steps of one word that are for one stage, in the schedule's order. A pass grants or declines them.
class Asked {
public:
    bool empty() const { return entries_.empty(); }
    const Step& last() const;

    /// Whether the stage was singled out, so that the step applies wherever it can and not only where it
    /// pays.
    bool is_singled_out() const;

    /// Whether its name was written in full.
    bool is_named() const;

    /// Each step by itself.
    std::vector<Asked> each() const;

    /// With `arguments`, also adds the step that was taken to the spelled-out schedule.
    void grant() const;
    void grant(std::vector<std::string> arguments, std::vector<std::string> proposals = {}) const;
    void decline(const std::string& reason) const;

private:
    friend class Requests;

    Requests* requests_ = nullptr;
    std::string name_;
    std::vector<std::size_t> entries_;
};

/// What a schedule asks of the passes, and what came of it.
class Requests {
public:
    explicit Requests(std::vector<Step> steps);

    /// `part` is that of the stage, once there are parts.
    Asked on(std::string_view word, const std::string& name, std::string_view part = "");

    const std::vector<Step>& steps() const { return steps_; }
    bool has(std::string_view word) const;

    /// Adds steps that a backend cannot do without. The schedule's own overrule them.
    void imply(std::string_view text);

    /// Adds to the spelled-out schedule.
    void record(Step step);
    const std::vector<Step>& taken() const { return taken_; }

    /// Notes what became of a stage that is no more.
    void note_gone(const std::string& name, std::string fate) { fates_[name] = std::move(fate); }

    /// Throws Refusal for the first step of `word` that names a stage and was not granted for it. `names`
    /// are those that it could have had.
    void settle(std::string_view word, const std::function<std::vector<std::string>()>& names) const;

    /// The steps with a `*` that applied nowhere, each with the reason.
    std::vector<std::pair<Step, std::string>> idle() const;

private:
    friend class Asked;

    /// One target of one step.
    struct Entry {
        std::size_t step = 0;
        std::string target;
        bool is_granted = false;
        std::string reason;
    };

    void add(Step step);

    std::vector<Step> steps_;
    std::size_t written_ = 0;  ///< the rest are implied
    std::vector<Entry> entries_;
    std::map<std::string, std::vector<std::size_t>, std::less<>>
        by_subject_;  ///< "word name", or "word" for patterns
    std::vector<Step> taken_;
    std::set<std::string> taken_texts_;
    std::map<std::string, std::string> fates_;
};

}  // namespace evokernel::compiler
