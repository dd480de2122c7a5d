#include "core/service/compiler_desk.h"

#include "core/backend/language/language.h"
#include "core/backend/language/submission.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/confinement.h"
#include "core/generate/focus.h"

namespace evokernel {

ScheduleSpace& CompilerDesk::space_for(const Problem& problem) {
    if (problem_ != problem.id || !space_) space_.emplace(compiler_for(problem));
    problem_ = problem.id;
    return *space_;
}

void CompilerDesk::operator()(requests::Parts& request) {
    const auto problem = std::move(request.problem);
    const auto attempt = std::move(request.attempt);
    const auto& candidate = attempt.candidate;
    auto& space = space_for(problem);
    const auto schedule = candidate.schedule.value_or(Schedule());
    const auto outline = space.compiler().outline_of(schedule, true);
    request.steps = outline.steps;
    if (!candidate.schedule) return;
    const auto standings = standings_of(space, problem, attempt);
    const bool is_timed = !attempt.verdict.awaits_timing() && !standings.empty() &&
                          (outline.parts.size() == 1 || !attempt.verdict.latency->profile.parts.empty());
    for (std::size_t i = 0; auto& [sources, lines, stages] : space.compiler().wiring_of(schedule)) {
        const auto& part = outline.parts.at(i);
        const auto recorded = std::ranges::find(candidate.parts, part.name, &Part::name);
        request.parts.push_back(
            {part, std::move(sources), std::move(lines), std::move(stages),
             frozen_as_in(candidate, recorded == candidate.parts.end() ? part : *recorded),
             is_timed ? standings.at(i).microseconds : 0, is_timed ? standings.at(i).bound : 0});
        ++i;
    }
}

void CompilerDesk::operator()(requests::Preview& request) {
    const auto problem = std::move(request.problem);
    const auto parent = std::move(request.parent);
    try {
        const auto outline = space_for(problem).compiler().outline_of({request.steps});
        for (const auto& step : compiler::read_steps(request.steps)) {
            const auto idle =
                std::ranges::find(outline.idle, step.text(), [](const auto& each) { return each.first; });
            if (idle != outline.idle.end())
                request.remarks.push_back({.line = step.line,
                                           .message = "It applies nowhere: " + idle->second,
                                           .is_warning = true});
        }
    } catch (const compiler::Refusal& refusal) {
        const std::string_view text = refusal.what();
        request.remarks.push_back(
            {.line = refusal.line, .message = std::string(text.substr(text.find("`: ") + 3))});
        // It may yet apply beside a body.
        if (parent.candidate.schedule.value_or(Schedule()).bodies.empty()) throw;
    }
    request.source = receive(problem, {{}, request.steps, "the schedule"}, {&parent}).candidate.source;
    std::erase_if(request.remarks, std::not_fn(&Finding::is_warning));
}

void CompilerDesk::operator()(requests::DraftObstacles& request) const {
    for (const auto& problem : std::exchange(request.problems, {})) {
        try {
            compiler_for(problem);
        } catch (const compiler::Unsupported& cause) {
            request.obstacles[problem.id] = cause.what();
        }
    }
}

}  // namespace evokernel
