#pragma once

#include "core/report/estimates.h"
#include "core/report/runs.h"

namespace evokernel::report {

struct Options {
    std::string title = "EvoKernel report";
    std::string subject;  ///< the arm that the others are compared with; the first if empty

    /// Microseconds by problem, fixed beforehand. Without it, several arms are held to the best of them all.
    std::map<std::string, double> best_known;
    double within = 0.05;
};

/// Speed-ups, one for each task that has one.
struct Speedups {
    std::size_t tasks = 0;
    double median = 0;
    double lower_quartile = 0;
    double upper_quartile = 0;
    Estimate geometric_mean;
    double share_faster = 0;
};

/// Some tasks of one arm, after so many attempts.
struct Standing {
    std::size_t tasks = 0;
    Estimate compiled;
    Estimate correct;
    std::optional<Speedups> over_draft;
    std::optional<Speedups> over_pytorch;  ///< only at the end
    std::optional<Estimate> near_best;     ///< the share that is within reach of the best known
};

/// How soon an arm came near each task's best known kernel. A miss counts as the budget plus one.
struct Race {
    std::size_t tasks = 0;
    Estimate attempts;
    std::optional<Estimate> subject_over_this;  ///< the ratio of attempts, on the tasks that both had
};

/// How an arm closed in on the least time that any arm or the yardstick reached.
struct Closing {
    Estimate
        regret;  ///< the mean, from the second attempt to the budget, of the log of the best so far over that
    std::optional<Estimate> subject_over_this;
    Estimate first_over_best;          ///< the first kernel's time, as a geometric mean
    std::optional<double> share_near;  ///< of the attempts after the third, within 1.5x of the best so far
    std::optional<double>
        share_credited;  ///< of the wins by 10% or more, in which each winning item gained value
};

/// One arm on one target, since times from different targets are never put together.
struct Summary {
    std::string arm;
    std::string target;
    std::string label;  ///< the arm, with the target if the report has several
    std::optional<LatencyKind> kind;
    std::size_t runs = 0;
    std::size_t attempts = 0;
    Usage usage;
    Standing end;
    std::vector<Standing> by_attempt;  ///< from the first
    std::map<std::string, Standing> by_family;
    std::optional<Race> race;
    std::optional<Closing> closing;
    std::vector<std::vector<TaskRun>> tasks;  ///< each with all its runs
    std::vector<ItemValue> values;            ///< the mean Q2 and the total visits over the runs
};

struct Report {
    Options options;
    bool has_fixed_best = false;
    std::vector<Summary> summaries;
};

/// The fastest that any of `arms` made each problem.
std::map<std::string, double> best_of(const std::vector<Arm>& arms);

Report make_report(const std::vector<Arm>& arms, Options options);

}  // namespace evokernel::report
