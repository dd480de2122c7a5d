#pragma once

#include <QString>

#include <array>

#include "core/domain/verdict.h"

namespace evokernel::ui {

/// One of an attempt's four cells.
struct GateCell {
    QString name;
    Gate gate;

    /// "passed", "failed", or "not reached".
    QString standing() const {
        return gate.status == GateStatus::Passed   ? "passed"
               : gate.status == GateStatus::Failed ? "failed"
               : gate.message.empty()              ? "not reached"
                                                   : "undecided";
    }
};

inline std::array<GateCell, 4> gates_of(const Verdict& verdict) {
    return {{{"Anti-hack", verdict.anti_hack},
             {"Compile", verdict.compile},
             {"Correctness", verdict.correctness},
             {"Latency",
              {verdict.latency && !verdict.awaits_timing() ? GateStatus::Passed : GateStatus::Skipped}}}};
}

}  // namespace evokernel::ui
