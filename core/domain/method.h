#pragma once

#include "core/domain/names.h"

namespace evokernel {

enum class Strategy { EvoKernel, Similarity, Refine, PassAtK };
constexpr auto enum_names(Strategy) { return std::array{"evokernel", "similarity", "refine", "pass-at-k"}; }

/// What a refinement's latency is rewarded against.
enum class RewardReference { Best, StartPoint };
constexpr auto enum_names(RewardReference) { return std::array{"best", "start-point"}; }

/// What picks the kernel to refine.
enum class StartRule { Value, Fastest };
constexpr auto enum_names(StartRule) { return std::array{"value", "fastest"}; }

enum class Normalising { PopArt, None };
constexpr auto enum_names(Normalising) { return std::array{"popart", "none"}; }

/// Whether each item that shaped a refinement gets its whole reward, or what the others do not explain.
enum class Credit { Shared, Split };
constexpr auto enum_names(Credit) { return std::array{"shared", "split"}; }

enum class StopCause { BudgetSpent, NothingLeft, CapReached, Fault };

/// The parameters of the draft-and-refine loop; docs/memory.md explains each. These values are the paper's
/// rule, which docs/benchmarks.md measures against others.
struct Method {
    int budget = 30;
    int context_items = 6;
    int api_items = 8;
    int lambda = 3;
    int lambda_max = 30;
    double alpha = 0.2;
    double epsilon_start = 0.3;
    double epsilon_end = 0.05;
    double min_deviation = 0.1;
    double reward_clip = 3;
    RewardReference reward_reference = RewardReference::Best;
    Strategy strategy = Strategy::EvoKernel;
    StartRule start_from = StartRule::Value;
    Normalising normalising = Normalising::PopArt;
    Credit credit = Credit::Shared;
    bool traces = true;   ///< whether any are retrieved
    bool frozen = false;  ///< memory gains no item, and no item's value moves

    /// Whether what was learned on one problem serves another.
    bool shares_memory() const { return strategy == Strategy::EvoKernel || strategy == Strategy::Similarity; }
};

}  // namespace evokernel
