#pragma once

#include "core/records/problem_record.h"
#include "core/report/runs.h"

namespace evokernel {

/// A report's view of problem records, which may be in outline. One without an attempt under `check` is
/// unsolved.
template <class ProblemRecords>
report::Run run_of(const ProblemRecords& records, const CheckSettings& check = {}) {
    report::Run run;
    for (const ProblemRecord& record : records)
        run.tasks.push_back(report::task_run(record.problem, record.under(check), record.baseline));
    return run;
}

}  // namespace evokernel
