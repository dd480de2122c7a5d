#pragma once

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

// What a report is made from.
namespace evokernel::report {

/// Where a problem stood after one of the generator's attempts.
struct Step {
    bool has_compiled = false;
    bool is_solved = false;
    std::optional<double> best_us;      ///< absent until a kernel is feasible and timed
    std::optional<double> over_draft;   ///< absent unless both were timed on one machine
    std::optional<double> own_speedup;  ///< of its kernel over the best before it; 0 if it failed
    std::optional<double> least_rise;   ///< as its reward has it
};

/// A task's best kernel, as someone who did not watch the run wants to know it.
struct BestKernel {
    struct Time {
        std::string of;  ///< "tokens=128" or "mean of 3 sizes"; empty if no size varies
        double microseconds = 0;
        double bound_us = 0;
        std::optional<double> over_pytorch;
    };

    std::string commit;
    std::string device;
    std::string types;
    std::string sizes;
    std::vector<Time> times;
};

struct TaskRun {
    std::string problem;
    std::string task;
    std::string target;
    std::string family;
    bool degenerate = false;  ///< a wrong kernel passes too, so its speed-ups are left out
    std::optional<LatencyKind> kind;
    std::vector<Step> steps;
    Step end;  ///< which hand edits may have taken beyond the last step
    std::optional<double> first_us;
    std::optional<double> over_pytorch;
    Usage usage;
    std::optional<BestKernel> kernel;

    std::optional<double> best_us() const { return end.best_us; }
    std::optional<double> over_draft() const { return end.over_draft; }
};

/// A practice's Q2 at the end of a run.
struct ItemValue {
    std::string item;
    bool is_planted = false;
    Value value;
};

struct Run {
    std::vector<TaskRun> tasks;
    std::vector<ItemValue> values;
};

/// One way of searching, with a run for each seed.
struct Arm {
    std::string name;
    std::vector<Run> runs;
    int budget = 0;  ///< if 0, the most attempts that any task of any arm had
};

/// `attempts` are those under one check, at least in outline. A hand edit is no step, and may be the best.
TaskRun task_run(const Problem& problem, const std::vector<const Attempt*>& attempts,
                 const std::optional<Baseline>& baseline);

/// "convolution", "matmul", "normalisation" and so on: the heaviest kind of operator that the task has.
std::string family_of(const Problem& problem);

}  // namespace evokernel::report
