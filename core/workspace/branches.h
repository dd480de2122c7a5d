#pragma once

#include "core/workspace/attempt_commit.h"

namespace evokernel {

/// The branches that follow the recorded attempts.
class Branches {
public:
    explicit Branches(const History& history) : history_(history) {}

    void point_at(const Problem& problem, const Attempt& attempt) const;

private:
    const History& history_;
};

}  // namespace evokernel
