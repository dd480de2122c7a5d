#pragma once

#include <unordered_map>

#include "core/domain/memory_item.h"

namespace evokernel {

/// Values in context, for one target. A value is a sum of beliefs: for the item and for each of its effects,
/// there is one in every context from "anywhere" to "this very work". A context that has seen nothing adds
/// nothing but doubt, so the value backs off to the wider ones. docs/memory.md has the arithmetic.
class ContextValues {
public:
    /// It starts from `earlier`, if given, which must outlive it and is left as it is.
    explicit ContextValues(const ContextValues* earlier = nullptr) : earlier_(earlier) {}

    Value of(const std::string& item, Stage stage, const Situation& situation, const Effects& effects) const;

    /// The mean of its rewards, anywhere.
    Value overall(const std::string& item, Stage stage) const;

    /// Whether it has made this work faster than any kernel before.
    bool has_won_on(const std::string& item, const std::string& work) const;

    /// `update` must have its evidence. One that is no visit tells of wins that are on record already, and
    /// only brings the item up to them on its own work.
    void learn(const ValueUpdate& update);

    /// Counts visits and wins from now on. What they taught stays.
    void forget_visits();

private:
    struct Belief {
        double mean = 0;
        double doubt = 1;  ///< the share of its first variance that is left
    };

    /// What is known of an item or an effect in all contexts together, or in all of one kind.
    struct Subject {
        double variance = 0;  ///< how much it tends to matter
        double weight = 0;    ///< of the evidence for that
        Value overall;
        int rewards = 0;  ///< that its mean is of
    };

    /// One belief's place in a sum.
    struct Term {
        std::uint64_t subject;
        std::uint64_t key;
        double amount;
        double variance;  ///< of the belief
        Belief belief;
    };

    std::vector<Term> terms_of(const std::string& item, Stage stage, const Situation& situation,
                               const Effects& effects) const;
    void weigh_error(const ValueUpdate& update, double error, double variance);
    Belief belief_at(std::uint64_t key) const;
    Subject subject_at(std::uint64_t key) const;

    const ContextValues* earlier_;
    std::unordered_map<std::uint64_t, Belief> beliefs_;
    std::unordered_map<std::uint64_t, Subject> subjects_;
};

/// A log speed-up as a value counts it. A disaster teaches little more than a clear loss does.
double tempered(double reward);
double untempered(double value);

}  // namespace evokernel
