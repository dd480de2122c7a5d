#include "core/workspace/outline.h"

namespace evokernel {
namespace {

Verdict outline_of(const Verdict& verdict) {
    Verdict outline{.settings = verdict.settings,
                    .anti_hack = {verdict.anti_hack.status},
                    .compile = {verdict.compile.status},
                    .correctness = {verdict.correctness.status},
                    .latency = verdict.latency,
                    .comparison = verdict.comparison,
                    .audit = {verdict.audit.status}};
    if (outline.latency) outline.latency->profile = {verdict.latency->profile.bottleneck};
    return outline;
}

}  // namespace

Attempt outline_of(const Attempt& attempt) {
    return {.commit = attempt.commit,
            .parent = attempt.parent,
            .problem = attempt.problem,
            .task = attempt.task,
            .target = attempt.target,
            .number = attempt.number,
            .stage = attempt.stage,
            .author = attempt.author,
            .candidate = {.summary = attempt.candidate.summary},
            .verdict = outline_of(attempt.verdict),
            .reward = attempt.reward,
            .usage = attempt.usage,
            .repeats = attempt.repeats,
            .redoes = attempt.redoes,
            .revoked = attempt.revoked,
            .is_outline = true,
            .imported_from = attempt.imported_from,
            .retimes = attempt.retimes};
}

}  // namespace evokernel
