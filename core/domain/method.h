#pragma once

#include "core/domain/names.h"

namespace evokernel {

enum class Strategy { EvoKernel, Paper, Similarity, Refine, PassAtK };
constexpr auto enum_names(Strategy) {
    return std::array{"evokernel", "paper", "similarity", "refine", "pass-at-k"};
}

/// What a language model is asked to write. Under `Any` it chooses between steps and source.
enum class AnswerForm { Any, Native, Project, Schedule };
constexpr auto enum_names(AnswerForm) { return std::array{"any", "native", "project", "schedule"}; }

enum class StopCause { BudgetSpent, NothingLeft, CapReached, Fault };

/// The parameters of the draft-and-refine loop; docs/memory.md explains each.
struct Method {
    int budget = 30;
    int context_items = 6;
    int api_items = 8;
    int draft_items = 5;
    int tool_calls = 6;
    int prompt_tokens = 7000;
    double least_gain = 0.005;
    int lambda = 3;
    int lambda_max = 30;
    double alpha = 0.2;
    double epsilon_start = 0.3;
    double epsilon_end = 0.05;
    double min_deviation = 0.1;
    double reward_clip = 3;
    Strategy strategy = Strategy::EvoKernel;
    bool traces = true;   ///< whether any are retrieved
    bool distil = true;   ///< whether winners become recipes
    bool shipped = true;  ///< whether memory starts from what the program has learned already
    bool frozen = false;  ///< memory gains no item, and no item's value moves

    /// Whether what was learned on one problem serves another.
    bool shares_memory() const { return strategy <= Strategy::Similarity; }

    /// Whether it builds on the best of each part, carries work over and distils winners.
    bool works_by_parts() const {
        return strategy == Strategy::EvoKernel || strategy == Strategy::Similarity;
    }
};

}  // namespace evokernel
