#pragma once

#include <bit>

#include "core/compiler/emit/code.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler::cuda {

constexpr std::int64_t kWarp = 32;

/// What all the kernels of one file share.
struct Unit {
    const Plan& plan;
    const Knobs& knobs;
    const Hardware& hardware;

    /// Gathers the files under resources/kernels to paste in. Arithmetic comes from CUDA's library instead of
    /// the processor's helpers, so each kernel spells it with an Arithmetic of its own.
    Arithmetic helpers{false};
};

/// One launch, of a one-dimensional grid.
struct Kernel {
    std::string description;
    Code body;
    std::string blocks;  ///< an expression in the sizes that vary
    std::int64_t threads = 0;
    std::set<BufferId> arguments;
};

/// A thread, or a team of them, for each row. It suits any nest in float32.
Kernel row_kernel(Unit& unit, const Nest& nest);

/// These give nothing unless the nest suits them and the schedule asks for them.
std::optional<Kernel> exact_kernel(Unit& unit, const Nest& nest);
std::optional<Kernel> product_kernel(Unit& unit, const Nest& nest);
std::optional<Kernel> transpose_kernel(Unit& unit, const Nest& nest);
std::optional<Kernel> atomic_kernel(Unit& unit, const Nest& nest);

std::string_view type_name(DType type);

/// An expression for how many parts of length `part` cover `whole`.
std::string parts_covering(const Size& whole, std::int64_t part);

/// The threads that the schedule wants in a block.
std::int64_t block_threads(const Knobs& knobs);

constexpr std::int64_t power_of_two_above(std::int64_t least) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

}  // namespace evokernel::compiler::cuda
