#pragma once

#include "core/engine/problem_record.h"
#include "core/report/runs.h"

namespace evokernel {

/// A report's view of problem records, which may be in outline. Those that had no attempt under `check` are
/// left out.
template <class ProblemRecords>
report::Run run_of(const ProblemRecords& records, const CheckSettings& check = {}) {
    report::Run run;
    for (const ProblemRecord& record : records) {
        if (record.generated(check) > 0)
            run.tasks.push_back(report::task_run(record.problem, record.under(check), record.baseline));
    }
    return run;
}

}  // namespace evokernel
