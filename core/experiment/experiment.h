#pragma once

#include "core/domain/problem.h"
#include "core/domain/verdict.h"
#include "core/workspace/settings.h"

namespace evokernel {

/// What becomes of the values in an arm's starting memory.
enum class StartingValues { Learned, Shuffled, None };
constexpr auto enum_names(StartingValues) { return std::array{"learned", "shuffled", "none"}; }

/// An experiment's file, read. docs/memory.md has its keys.
struct Experiment {
    struct Arm {
        std::string name;
        std::vector<fs::path> tasks;   ///< one batch
        std::vector<fs::path> scored;  ///< those of them that the report counts
        std::vector<std::uint64_t> seeds{0};
        std::string generator;  ///< empty for the command line's, as the next two are
        std::string refiner;
        std::optional<AnswerForm> answer;
        Settings settings;
        std::string after;  ///< the earlier arm whose memory it starts from
        fs::path pack;
        fs::path plant;  ///< items that are added before it starts
        StartingValues values = StartingValues::Learned;
        bool reported = true;
    };

    std::string title;
    TaskOptions task_options;
    CheckSettings check;
    std::string yardstick;  ///< the arm that fixes each task's best known kernel
    std::string subject;
    double within = 0.05;
    bool stop_when_near = false;  ///< a task's search ends once it is within reach of the yardstick's kernel
    bool shares_timings = false;  ///< each distinct kernel is measured once, for all runs
    bool times_pytorch = true;
    std::optional<int> trials;  ///< of the paper's check
    std::vector<Arm> arms;

    /// A `target` overrides the file's. Throws InputError, with the line where there is one.
    static Experiment read(const fs::path& file, const std::string& target = "");

    /// Throws InputError if there is none of that name.
    const Arm& arm(const std::string& name) const;
};

}  // namespace evokernel
