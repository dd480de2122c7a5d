#pragma once

#include "core/backend/language/submission.h"
#include "core/llm/chat.h"
#include "core/pool/verifiers.h"
#include "core/records/problem_record.h"

namespace evokernel {

/// An attempt that is on no record.
struct TriedAttempt {
    Attempt attempt;
    std::string output;              ///< what the kernel printed or dumped in its first call
    std::vector<std::string> notes;  ///< on how it was taken; its verdict has them as warnings too
};

/// Who judges a kernel that is only tried.
struct Judges {
    Verifiers& verifiers;
    CheckSettings check;
    const ChatModel* auditor = nullptr;
    ChatObserver observer;
    std::stop_token stop;
};

/// Verifies a submission as an attempt would be, beside the best kernel of `record`. `parent` may be null.
TriedAttempt try_submission(const Judges& judges, const ProblemRecord& record, const Submission& submission,
                            const Attempt* parent, const Author& author);

}  // namespace evokernel
