#pragma once

#include "core/compiler/loops/tiling.h"

// A nest as loops over tiles. This is the last level that is the same for every backend.
namespace evokernel::compiler {

/// Counts through one or more axes, as through one.
struct Loop {
    std::string index;
    Axes axes;
    Size extent;
    std::int64_t step = 1;
    std::string step_name;  ///< the constant that holds the step, if the loop is over tiles

    bool is_over_tiles() const { return !step_name.empty(); }
};

struct Statement {
    enum class Kind {
        Loop,      ///< over own axes of one stage
        Pieces,    ///< the loop of the nest's stream
        Start,     ///< of a stage that has loops
        Work,      ///< of some stages, on the tile in hand
        Finish,    ///< after those loops
        Carry,     ///< an accumulator's value, on to the next piece
        Multiply,  ///< a block of a product, and the stages that follow it
    };

    Kind kind = Kind::Work;
    std::span<const Stage> stages;
    Tiling::OfStage how;
    Loop loop;
    std::vector<Statement> body;

    const Stage& stage() const { return stages.front(); }
};

struct Loops {
    std::vector<std::pair<std::string, std::int64_t>> constants;  ///< the steps that were chosen freely
    std::vector<Loop> shared;                                     ///< whose turns are independent
    std::vector<Statement> body;
};

/// It refers to the nest's stages.
Loops loops_of(const Plan& plan, const Nest& nest, const Tiling& tiling);

std::string text_of(const Nest& nest, const Tiling& tiling, const Loops& loops);

/// The first way in which `loops` would not do each of the nest's iterations once, in an order that works.
std::optional<std::string> fault_in(const Nest& nest, const Tiling& tiling, const Loops& loops);

}  // namespace evokernel::compiler
