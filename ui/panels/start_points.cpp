#include "ui/panels/start_points.h"

#include "core/generate/tunables.h"

namespace evokernel::ui {

bool builtin_can_refine(const Attempt& attempt) {
    return attempt.candidate.schedule || !tunings_of(attempt.candidate.source, 0).empty();
}

}  // namespace evokernel::ui
