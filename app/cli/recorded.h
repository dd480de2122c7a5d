#pragma once

#include "app/cli/arguments.h"
#include "app/cli/output.h"

namespace evokernel::cli {

/// Ends a command that has recorded one attempt.
inline ExitStatus report_recorded(const Attempt& attempt, const Arguments& arguments) {
    if (arguments.json) {
        print_json(attempt_json(attempt));
    } else {
        print_verdict(attempt.verdict);
        print_line("Recorded as " + attempt.short_commit());
    }
    return status_of(attempt.verdict);
}

}  // namespace evokernel::cli
