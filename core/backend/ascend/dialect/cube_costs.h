#pragma once

#include "core/backend/ascend/dialect/matrices.h"
#include "core/backend/ascend/emulator/chip.h"

// Rough cycles for what resources/kernels/ascend/product.h does.
namespace evokernel::compiler::ascend {

inline double real(std::int64_t count) { return static_cast<double>(count); }

/// As that file's `Block`.
struct CubeBlock {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t slab = 0;

    /// Nothing if L0C cannot take such a block. Without a `slab` that fits L1, it has the usual one.
    static std::optional<CubeBlock> of(std::int64_t rows, std::int64_t columns, DType type,
                                       std::int64_t slab = 0);
};

struct CubeWork {
    double cycles = 0;  ///< of its busiest pipe
    double bytes = 0;   ///< through L2
    double start = 0;   ///< until the cube has its first step
    double end = 0;     ///< for the last sums to leave
};

class CubeCosts {
public:
    CubeCosts(const Hardware& hardware, DType type);

    /// For `count` products of that depth, into one block that is full.
    CubeWork work(const CubeBlock& block, std::int64_t depth, bool left_along, bool right_along,
                  std::int64_t result_bytes, std::int64_t count = 1) const;

    /// For a launch whose busiest core takes `cycles`, while all of them move so many `bytes`.
    double launch(double cycles, double bytes, std::int64_t cores) const;

    /// For one vector core to take so many `elements` through `stages`, a tile at a time. A stage of
    /// only `narrow_axes` has a value for each line.
    double vector_cycles(std::span<const Stage> stages, std::size_t narrow_axes, double elements,
                         double tile) const;

    /// From the end of a copy out on one core to the start of the work on it on another.
    double handing_over() const;

private:
    evokernel_emu::CoreCosts chip_;
    std::int64_t cube_cores_;
    DType type_;
};

}  // namespace evokernel::compiler::ascend
