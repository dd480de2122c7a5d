#include "core/verify/rehearsal.h"

#include "core/verify/kernel_process.h"
#include "core/verify/static_gates.h"

namespace evokernel {
namespace {

constexpr Seconds kRehearsalLimit{20};

}  // namespace

Rehearsal::Rehearsal(const Sandbox& sandbox, const std::stop_token& stop)
    : sandbox_(sandbox), stop_(stop), oracle_(sandbox, stop, {.studies_tasks = false, .paper_trials = 0}) {}

void Rehearsal::run(const TaskSource& task, TaskOptions options, const Source& source, Verdict& verdict) {
    const auto give_up = [&](const Error& cause) {
        verdict.warnings.push_back(
            fmt::format("it was not rehearsed at the written sizes ({})", cause.what()));
    };
    options.fit = Fit::None;
    try {
        const auto fault = first_fault(oracle_.load(task, options), source, verdict.settings);
        if (!fault) return;
        verdict.correctness = {GateStatus::Failed, "at the written sizes, on zeros: " + *fault};
        verdict.latency.reset();
    } catch (const Rejection& undecided) {
        give_up(undecided);
    } catch (const InputError& too_large) {
        give_up(too_large);
    }
}

std::optional<std::string> Rehearsal::first_fault(const Problem& problem, const Source& source,
                                                  const CheckSettings& settings) {
    Verdict verdict{.settings = settings};
    const auto library = pass_static_gates(Toolchain(sandbox_, stop_), &oracle_, problem, source, verdict);
    if (verdict.outcome() == Outcome::Infeasible) return verdict.feedback();
    if (!library) throw NotEmulated("{}{}", verdict.compile.message, verdict.correctness.message);
    try {
        estimate_latency(sandbox_, stop_, problem, *library, kRehearsalLimit);
        return std::nullopt;
    } catch (const NotEmulated&) {
        throw;
    } catch (const TimeOut&) {
        throw;  // at these sizes a sound kernel may well take that long
    } catch (const Rejection& fault) {
        return fault.what();
    }
}

}  // namespace evokernel
