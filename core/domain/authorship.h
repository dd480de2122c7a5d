#pragma once

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

// Who wrote what of a kernel.
namespace evokernel {

constexpr std::string_view kBuiltInGenerator = "builtin";

/// The author of an attempt whose kernel was another problem's best.
constexpr std::string_view kFromMemory = "memory";

/// Its pool then has one entry, the trace of that kernel.
inline bool is_carried_over(const Attempt& attempt) {
    const auto& pool = attempt.retrieval.pool;
    return !pool.empty() && pool.front().admission == Admission::CarriedOver;
}

/// Whether the compiler wrote every line of it.
inline bool is_all_generated(const Candidate& candidate) {
    return candidate.schedule && candidate.schedule->bodies.empty();
}

/// Whether the attempt is the built-in generator's change of a schedule, which may have others' bodies.
inline bool only_changes_steps(const Attempt& attempt) {
    return attempt.candidate.schedule && attempt.author.name == kBuiltInGenerator;
}

struct PartShare : Part {
    std::optional<double> share;  ///< of the kernel's time, if that is known
};

/// Each with its author. A kernel that was written whole is one part. `attempts` are those of its problem.
std::vector<PartShare> parts_of(const Attempt& attempt, const Problem& problem,
                                const std::vector<Attempt>& attempts);

}  // namespace evokernel
