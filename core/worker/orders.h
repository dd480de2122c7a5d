#pragma once

#include "core/domain/json.h"
#include "core/verify/verifier.h"

// What a worker is asked to do. An order is one line of JSON that holds all that is needed, and no tensor, so
// any worker can carry it out, and can do so again. It is answered by lines {"evokernel": MESSAGE}, with:
//
//   {"activity": TEXT} or {"alive": true}, any number of times, and then one of
//   {"result": ...}, {"bad_input": TEXT} or {"fault": TEXT}
namespace evokernel {

/// What the emulator does before an `ascend` candidate goes to the device.
enum class Emulation { None, Screen, Model };
constexpr auto enum_names(Emulation) { return std::array{"none", "screen", "model"}; }

/// Gives a Problem. With a `device`, this and the others are refused on any other hardware.
Json order_to_load(const TaskSource& task, const TaskOptions& options, const std::string& device);
TaskOptions options_in(const Json& order);

/// Gives a Verdict.
Json order_to_verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                     const std::optional<Rival>& rival, Emulation emulation);
std::optional<Rival> rival_in(const Json& order);

/// Gives a Baseline, for a kernel that was timed on `device`.
Json order_to_compare(const Problem& problem, const Source& source, const CheckSettings& settings,
                      bool compile, const std::vector<TaskSource>& others, const std::string& device);

/// Gives the checkups of a target, or of the machine if `target` is empty, and their transcript.
Json order_to_check(const std::string& target);

}  // namespace evokernel
