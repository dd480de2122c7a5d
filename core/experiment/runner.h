#pragma once

#include <stop_token>

#include "core/experiment/experiment.h"
#include "core/service/events.h"
#include "core/service/options.h"

namespace evokernel {

struct ExperimentRun {
    fs::path results;
    std::vector<std::string> arms;  ///< only these, and those that they come after; all if empty
    EngineOptions engine;           ///< its caps hold for all the runs together
    EventSink sink;
    std::stop_token stop;
};

/// Makes the runs that `run.results` lacks, arm by arm, and resumes one that was cut short. Throws
/// EnvironmentError if a run cannot be finished, and InputError if one there was defined otherwise.
void run_experiment(const Experiment& experiment, ExperimentRun run);

}  // namespace evokernel
