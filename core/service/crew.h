#pragma once

#include "core/generate/generator.h"
#include "core/service/options.h"

namespace evokernel {

/// Who writes and who reviews in one run.
struct Crew {
    std::shared_ptr<Generator> drafter;
    std::shared_ptr<Generator> refiner;
    std::shared_ptr<const ChatModel> auditor;  ///< may be null, as may the next
    std::shared_ptr<const ChatModel> summariser;

    /// Throws InputError for a name that means nothing, or a cap on cost that could not hold.
    static Crew from(const EngineOptions& options);

    /// The calls that may be under way at once.
    int concurrency() const;
};

}  // namespace evokernel
