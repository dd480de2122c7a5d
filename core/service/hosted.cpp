// The parts of the engine that go to hosts and real devices.
#include "core/backend/language/language.h"
#include "core/service/engine.h"

namespace evokernel {

/// On the hardware of its earlier latencies, if it has any.
Problem Engine::load_on_host(const TaskSource& task, const TaskOptions& options) {
    auto problem = verifiers_.load(task, options);
    if (!problem.hardware && find_target(problem.target).accelerator != nullptr) {
        sink_(
            events::Note{fmt::format("{}: there is no device here, so no candidate can pass. `evokernel "
                                     "doctor -t {}` says what is missing",
                                     problem.label(), problem.target)});
    }
    const auto* best = records_.add(problem).best(search_options().check);
    if (best != nullptr && problem.hardware && best->verdict.latency->device != problem.hardware->name)
        return verifiers_.load(task, options, best->verdict.latency->device);
    return problem;
}

std::function<bool()> Engine::send_away(const ProblemRecord& record, const Plan& plan) {
    if (!search_.needs_verifying(record, plan)) return nullptr;
    return verifiers_.send_ahead(record.problem, plan.attempt.candidate.source, search_options().check,
                                 search_.rival(record));
}

/// A host whose PyTorch cannot use its device can still be searched on.
std::optional<Baseline> Engine::compare_on_host(const Problem& problem, const Attempt& best, bool compile,
                                                const std::vector<TaskSource>& others) {
    if (!compile && without_baseline_.contains(problem.id)) return std::nullopt;
    try {
        return verifiers_.compare_with_pytorch(problem, best, compile, others);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        if (!verifiers_.is_pooled(problem.target)) throw;
        without_baseline_.insert(problem.id);
        sink_(events::Note{fmt::format("{}: PyTorch was not timed. {}", problem.label(), error.what())});
        return std::nullopt;
    }
}

const Attempt& Engine::promote(const std::string& problem) {
    const auto emulated = records_.problem(problem).problem;
    const auto* device = find_target(emulated.target).real();
    if (device == nullptr)
        throw InputError("only an emulator's kernel can be promoted, and this is {}", emulated.label());
    const auto* best = records_.problem(problem).best();
    if (best == nullptr)
        throw InputError("{} has no kernel that passed the strict check; run it first", emulated.label());
    auto candidate = best->candidate;
    const auto summary = fmt::format("Promoted from {} on the emulator", best->short_commit());

    const auto& record = records_.add(load_on_host(emulated.task, {.target = device->name,
                                                                   .fit = Fit::None,
                                                                   .overrides = emulated.overrides,
                                                                   .dtype = emulated.dtype,
                                                                   .eval = emulated.eval,
                                                                   .varying = emulated.varying}));
    sink_(events::ProblemAdded{record});
    candidate.source = source_at(record.problem, candidate);
    candidate.summary = summary;
    verifiers_.model_next(record.problem);
    return carry_out(record.problem.id,
                     {{.author = std::string(kHandEdit), .candidate = std::move(candidate)}});
}

}  // namespace evokernel
