#include "core/verify/specimen.h"

#include "core/domain/varying.h"
#include "core/verify/on_device.h"
#include "core/verify/static_gates.h"

namespace evokernel {
namespace {

fs::path library_of(const BuiltSpecimen& built) {
    const auto& [problem, source, sizes, trial, settings] = built.specimen;
    if (const auto obstacle = why_not_run(built.verification.sandbox, problem); !obstacle.empty())
        throw InputError("{}", obstacle);
    Verdict verdict{.settings = settings};
    const auto library = pass_static_gates(
        built.toolchain, &built.oracle, source.project() != nullptr ? built.call : problem, source, verdict);
    if (library) return *library;
    throw InputError("it cannot be run: {}",
                     abridge(verdict.feedback().empty() ? verdict.compile.message : verdict.feedback(), 600));
}

Trials trials_of(const BuiltSpecimen& built) {
    const bool is_listed = std::ranges::count(listed_sizes(built.call.varying), call_sizes(built.call)) > 0;
    return built.oracle.trials(built.call, built.specimen.settings,
                               is_listed ? Oracle::Depth::Full : Oracle::Depth::Single);
}

const Trial& trial_named(const Trials& trials, const std::string& name) {
    const auto found = std::ranges::find(trials.all(), name, &Trial::name);
    return found == trials.all().end() ? trials.all().front() : *found;
}

}  // namespace

BuiltSpecimen::BuiltSpecimen(const Sandbox& sandbox, Oracle& oracle, const std::stop_token& stop,
                             Specimen given)
    : specimen(std::move(given)),
      oracle(oracle),
      toolchain(sandbox, stop),
      verification{sandbox, stop, specimen.problem},
      call(at_sizes(specimen.problem, specimen.sizes)),
      library(library_of(*this)),
      trials(trials_of(*this)),
      trial(trial_named(trials, specimen.trial)) {
    verification.first_helper_line = first_helper_line(specimen.source.text());
}

}  // namespace evokernel
