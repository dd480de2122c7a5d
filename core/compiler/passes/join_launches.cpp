#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

/// A part is compiled, timed and tuned as a whole, so it must not grow without end.
constexpr int kMostJoined = 16;

std::string obstacle_to_joining(const Nest& nest, const Nest* before, int joined) {
    if (before == nullptr) return "no nest comes before it";
    if (nest.is_body() || before->is_body()) return "a body has launches of its own";
    return joined < kMostJoined ? "" : fmt::format("the launch before it has {} nests already", kMostJoined);
}

}  // namespace

void join_launches(Plan& plan, Requests& requests, const Traits& traits) {
    if (!traits.joins_launches || !requests.has("join")) return;
    const Nest* before = nullptr;
    int joined = 0;
    for (auto& nest : plan.nests) {
        if (plan.is_prepared(nest)) continue;
        const auto obstacle = obstacle_to_joining(nest, before, joined);
        for (const auto& stage : nest.stages) {
            const auto asked = requests.on("join", stage.name);
            if (asked.empty()) continue;
            obstacle.empty() ? asked.grant() : asked.decline(obstacle);
            nest.joins = obstacle.empty();
        }
        if (nest.joins) requests.record({"join", {nest.name()}});
        joined = nest.joins ? joined + 1 : 1;
        before = &nest;
    }
}

}  // namespace evokernel::compiler
