#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/domain/hardware.h"

namespace evokernel::compiler {

struct Plan;

/// What a backend's devices are like, as far as that decides which stages and nests suit them.
struct Traits {
    /// Its cores compute on float32 vectors from a cache, so operands are widened first, and loops may go
    /// round several nests.
    bool works_from_cache = false;

    /// A copy engine brings tiles to its cores, and is slow for single elements.
    bool copies_tiles = false;

    bool joins_launches = false;    ///< all its cores can wait for each other within a launch
    bool multiplies_bytes = false;  ///< its matrix unit takes 8-bit integers
    bool reads_pages =
        false;  ///< its products can follow a table to their operands, and a length to their end
    bool has_quick_erf = true;
    std::int64_t elements_on_core = 32768;  ///< that a core can read again from its own memory
    int parts_per_core = 1;                 ///< that a core needs at once, to hide the latency of memory
    bool has_teams = false;  ///< a core's threads share a contiguous row that fits it, and need no `spread`
    std::string float64_refusal;  ///< why it cannot compute in that type, if it cannot

    /// The most depth and columns with which two products and the stream between them are one nest, if any.
    std::int64_t (*widest_chain)(const Hardware& hardware) = nullptr;

    /// If it has an estimate: that for the chain at `position` of a plan that it may change, or nothing if it
    /// cannot run that.
    std::optional<double> (*chain_cycles)(Plan& trial, std::size_t position,
                                          const Hardware& hardware) = nullptr;

    std::vector<std::int64_t> piece_lengths{2048, 512, 8192};  ///< for a stream within a nest, best first
};

}  // namespace evokernel::compiler
