#pragma once

#include "core/base/files.h"
#include "core/domain/attempt.h"
#include "core/domain/problem.h"

// How what a person or a model hands in becomes a candidate.
namespace evokernel {

/// Source, or the steps of a schedule.
struct Submission {
    Source source;
    std::optional<std::string> steps;
    std::string name = "the kernel";     ///< for messages
    std::optional<Candidate> candidate;  ///< in their place, if it has been received already

    const std::string& text() const { return steps ? *steps : source.text(); }
};

/// The comment by which a schedule keeps a body of `attempt`.
std::string line_keeping(const Body& body, const Attempt& attempt);

bool is_schedule_file(const fs::path& path);

/// A schedule's file, or else as `read_candidate`, or as `read_candidate_for` if there is a `target`. Throws
/// InputError, also for a mistyped step.
Submission read_submission(const fs::path& path, const std::string& target = "");

/// Where a submission may have come from.
struct Origins {
    const Attempt* parent = nullptr;
    std::vector<const Attempt*> others;  ///< the problem's attempts
};

struct Received {
    Candidate candidate;             ///< with no summary
    std::vector<std::string> notes;  ///< what its author should know of how it was taken
};

/// A schedule is compiled, with its parent's bodies or those that it keeps. Source stays as it is; where it
/// differs from a generated kernel only within parts, it gets that kernel's schedule, with bodies by `author`
/// for those parts. If it differs only in the schedule that it states, it is written anew from that. Throws
/// InputError for a schedule that does not apply.
Received receive(const Problem& problem, const Submission& submission, const Origins& origins = {},
                 const std::string& author = kHandEdit.name);

/// As `receive`, for work that checks no result and so would not notice a kernel for other sizes. A generated
/// kernel for other sizes is written anew. Throws InputError if that would lose anything.
Received receive_for_sizes(const Problem& problem, const Submission& submission);

}  // namespace evokernel
