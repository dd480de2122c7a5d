#pragma once

#include "core/domain/json.h"
#include "core/verify/verifier.h"

namespace evokernel {

/// What a device's emulator does before a candidate goes to the device.
enum class Emulation { None, Screen, Model };
constexpr auto enum_names(Emulation) { return std::array{"none", "screen", "model"}; }

/// What a worker is asked to do. It holds all that is needed, and no tensor, so any worker can carry it out,
/// and can do so again.
///
/// To another process it goes as one line of JSON, and is answered by lines {"evokernel": MESSAGE}, with:
///   {"activity": TEXT} or {"alive": true}, any number of times, and then one of
///   {"result": ...}, {"bad_input": TEXT} or {"fault": TEXT}
struct Order {
    enum class Action { Load, Verify, Compare, Examine, Try };

    Action action = Action::Verify;
    Problem problem;
    std::string device;  ///< if one is named, a pool's worker refuses on any other hardware
    Source source;
    CheckSettings settings;
    std::optional<Rival> rival;
    Emulation emulation = Emulation::None;
    bool compiles = false;           ///< whether a comparison has torch.compile too
    std::vector<TaskSource> others;  ///< the user's own baselines
    Fit fit = Fit::None;

    static Order to_load(const TaskSource& task, const TaskOptions& options, std::string device = "");
    TaskOptions options() const;

    Json to_json() const;
    static Order from_json(const Json& json);
};
constexpr auto enum_names(Order::Action) { return std::array{"load", "verify", "compare", "examine", "try"}; }

/// The result of an order to try a kernel.
struct Tried {
    Verdict verdict;
    std::string output;  ///< what it printed or dumped in its first call

    Json to_json() const;
    static Tried from_json(const Json& json);
};

}  // namespace evokernel
