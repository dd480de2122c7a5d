#include "tests/support/agreement.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "core/backend/language/language.h"
#include "core/base/random.h"
#include "core/compiler/schedule/step.h"
#include "tests/support/cuda_shim.h"
#include "tests/support/random_schedule.h"

namespace evokernel::testing {

std::string source_for(const Problem& problem, const Schedule& schedule) {
    return compiler_for(problem).source_for(schedule).text();
}

Schedule tuned_schedule(std::string_view more) {
    return {compiler::with_steps(
        "inline *; fuse *; tensorise * tensor_cores; atomic *; vectorise *; transpose *; bind *\n"
        "pipeline *; split * 100%; prefetch *; bypass *",
        more)};
}

compiler::Compiler compiler_on(const std::string& target, const Problem& problem) {
    return target == "cuda" ? cuda_compiler_for(problem) : compiler_for(problem);
}

void expect_sound(const compiler::Compiler& compiler, const Schedule& schedule) {
    SCOPED_TRACE(schedule.text);
    for (const auto level : {compiler::Level::Lowered, compiler::Level::Stages, compiler::Level::Loops})
        EXPECT_NO_THROW(compiler.text_of(level, schedule));
    const auto spelled_out = compiler.outline_of(schedule).steps;
    const auto sorted_steps = [](const std::string& text) {
        std::multiset<std::string> all;
        for (const auto& step : compiler::read_steps(text)) {
            if (!compiler::forms_parts(step.word)) all.insert(step.text());
        }
        return all;
    };
    EXPECT_NO_THROW({
        const auto first = sorted_steps(spelled_out);
        const auto again = sorted_steps(compiler.outline_of({spelled_out, schedule.bodies}).steps);
        std::vector<std::string> differences;
        std::ranges::set_symmetric_difference(first, again, std::back_inserter(differences));
        EXPECT_EQ(differences, std::vector<std::string>{});
    });
    EXPECT_NO_THROW(compiler.source_for(schedule));
}

void expect_right(const std::string& target, const Problem& problem, const Schedule& schedule) {
    SCOPED_TRACE(fmt::format("{}\n{}", target, problem.task.text.substr(problem.task.text.find("class"))));
    const auto compiler = compiler_on(target, problem);
    expect_sound(compiler, schedule);
    const auto source = compiler.source_for(schedule).text();
    EXPECT_EQ(lab().fault(problem, target == "cuda" ? on_cuda_shim(source) : source), "") << schedule.text;
}

void expect_agreement(const std::string& task, const std::vector<std::string>& targets, TaskOptions options,
                      const std::vector<Schedule>& others) {
    Random random(task.size());
    const char* only = std::getenv("EVOKERNEL_TEST_TARGET");
    auto all_targets = targets;
    if (std::ranges::count(targets, "cpu") > 0) all_targets.emplace_back("cuda");
    for (const auto& target : all_targets) {
        if (only != nullptr && target != only) continue;
        options.target = target == "cuda" ? "cpu" : target;
        const auto problem = lab().load(task, options);
        const auto compiler = compiler_on(target, problem);
        auto schedules = others;
        schedules.insert(schedules.end(), {Schedule{}, tuned_schedule(), random_schedule(compiler, random)});
        std::set<std::string> seen;
        for (const auto& schedule : schedules) {
            if (seen.insert(compiler.outline_of(schedule).steps).second)
                expect_right(target, problem, schedule);
        }
    }
}

}  // namespace evokernel::testing
