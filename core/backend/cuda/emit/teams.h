#pragma once

#include "core/backend/cuda/emit/kernel.h"

namespace evokernel::compiler::cuda {

/// The most elements of a row that a thread keeps in registers.
constexpr std::int64_t kMostKept = 32;

/// How a nest's rows are shared among threads.
struct Teams {
    /// Whether neighbouring threads, and a thread's lanes, lie along a row rather than across the rows.
    bool along = false;
    std::int64_t size = 1;     ///< threads for each row
    std::int64_t width = 1;    ///< lanes for each thread
    std::int64_t threads = 0;  ///< in a block

    /// Whether a thread would add up so many terms that a float32 sum drifts.
    bool drifts(const Step& step) const;
};

Teams choose_teams(const Unit& unit, const Nest& nest);

}  // namespace evokernel::compiler::cuda
