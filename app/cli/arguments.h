#pragma once

#include <stop_token>

#include "core/domain/problem.h"
#include "core/service/options.h"

namespace evokernel::cli {

enum class ExitStatus { Done = 0, Negative = 1, BadInput = 2, Fault = 3 };

inline ExitStatus status_of(const Verdict& verdict) {
    if (verdict.feasible()) return ExitStatus::Done;
    return verdict.outcome() == Outcome::Infeasible ? ExitStatus::Negative : ExitStatus::Fault;
}

/// The parts of the command line that several commands share.
struct Arguments {
    EngineOptions engine;
    TaskOptions task_options;  ///< without the target
    std::vector<std::string> targets;
    std::vector<std::string> tasks;
    std::string candidate;
    std::string attempt;
    std::string item;
    std::string form;
    std::string output;
    bool json = false;
    std::stop_token stop;
    bool names_generators = false;  ///< `gui` was given a flag for them
    char** words = nullptr;         ///< as `main` got them

    /// The one target that was asked for, or else `otherwise`.
    std::string target_or(const std::string& otherwise) const;

    /// The one task file that was named.
    fs::path task_file() const;

    TaskOptions options_for(std::string target) const;

    /// Throws InputError if --from or --baseline is given with anything but one task.
    void check_own_work(std::size_t task_count) const;
};

/// Whether `name`, a task's name or its file, means the task of `problem`.
bool names_task(const std::string& name, const Problem& problem);

}  // namespace evokernel::cli
