#pragma once

#include "core/experiment/experiment.h"
#include "core/report/report.h"

// An experiment's folder: a workspace for each arm and seed, and what a report needs to know of them.
namespace evokernel {

/// What is known of one run beyond its workspace.
struct RunState {
    std::string definition;           ///< a hash of all that decides the run
    std::vector<std::string> scored;  ///< problems
    bool is_finished = false;

    /// Nothing until the run's starting memory is stored.
    static std::optional<RunState> read(const fs::path& run);
    void write(const fs::path& run) const;
};

fs::path run_folder(const fs::path& results, const std::string& arm, std::uint64_t seed);

bool is_results_folder(const fs::path& folder);
void write_manifest(const fs::path& results, const Experiment& experiment);

/// The yardstick's fastest latency for each problem, from those of its runs that are finished.
std::map<std::string, double> best_known_in(const fs::path& results, const Experiment& experiment);

struct Results {
    std::vector<report::Arm> arms;
    report::Options options;
    std::size_t unfinished = 0;  ///< runs, which are left out

    static Results read(const fs::path& results);
};

}  // namespace evokernel
