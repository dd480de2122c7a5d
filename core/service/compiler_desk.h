#pragma once

#include "core/generate/schedule_space.h"
#include "core/service/requests.h"

namespace evokernel {

/// Fills in the requests that need only the compiler.
class CompilerDesk {
public:
    void operator()(requests::Parts& request);
    void operator()(requests::Preview& request);
    void operator()(requests::DraftObstacles& request) const;

private:
    ScheduleSpace& space_for(const Problem& problem);

    std::string problem_;  ///< only the latest is kept lowered
    std::optional<ScheduleSpace> space_;
};

}  // namespace evokernel
