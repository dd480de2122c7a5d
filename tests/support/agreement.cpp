#include "tests/support/agreement.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "core/backend/language/language.h"
#include "core/base/random.h"
#include "tests/support/cuda_shim.h"

namespace evokernel::testing {
namespace {

Schedule random_schedule(Random& random) {
    Schedule schedule;
    for (const auto& [knob, most] : compiler::Knobs::ranges())
        schedule[knob] = static_cast<std::int64_t>(random.below(most + 1));
    for (const auto* knob : {"fuse", "vectorize", "parallel", "gemm"})
        schedule[knob] = random.chance(0.85) ? 1 : 0;
    schedule["slice_percent"] %= 4;  // the tasks are small
    return schedule;
}

}  // namespace

std::string source_for(const Problem& problem, const Schedule& schedule) {
    return compiler_for(problem).source_for(schedule).text();
}

Schedule tuned_schedule(const Schedule& changes) {
    auto schedule = changes;
    schedule.insert({{"fuse", 1},
                     {"vectorize", 1},
                     {"parallel", 1},
                     {"gemm", 1},
                     {"stream", 1},
                     {"prefetch", 1},
                     {"tile_percent", 100},
                     {"tensor_cores", 1},
                     {"shared_transpose", 1},
                     {"atomics", 1},
                     {"double_buffer", 1}});
    return schedule;
}

void expect_agreement(const std::string& task, const std::vector<std::string>& targets, TaskOptions options,
                      const std::vector<Schedule>& others) {
    Random random(task.size());
    auto schedules = others;
    schedules.insert(schedules.end(), {Schedule{}, tuned_schedule(), random_schedule(random)});
    const char* only = std::getenv("EVOKERNEL_TEST_TARGET");
    auto all_targets = targets;
    if (std::ranges::count(targets, "cpu") > 0) all_targets.emplace_back("cuda");
    for (const auto& target : all_targets) {
        if (only != nullptr && target != only) continue;
        const bool is_on_shim = target == "cuda";
        options.target = is_on_shim ? "cpu" : target;
        const auto problem = lab().load(task, options);
        std::set<std::string> sources;
        for (const auto& schedule : schedules) {
            const auto [source, is_new] =
                sources.insert(is_on_shim ? on_cuda_shim(cuda_source_for(problem, schedule))
                                          : source_for(problem, schedule));
            if (is_new) {
                EXPECT_EQ(lab().fault(problem, *source), "")
                    << target << ::testing::PrintToString(schedule) << "\n"
                    << task;
            }
        }
    }
}

}  // namespace evokernel::testing
