#pragma once

#include <array>

#include "core/backend/ascend/emit/kernel.h"

// A tile is some lines of neighbouring lanes. A layout says which of a nest's axes those are.
namespace evokernel::compiler {

/// What a value varies along within a tile: nothing, the lines, the lanes, or both.
enum class Spread { Number, Column, Line, Whole };
constexpr Spread operator|(Spread a, Spread b) {
    return static_cast<Spread>(static_cast<int>(a) | static_cast<int>(b));
}

/// How an access's elements get between global memory and a tile.
enum class Route {
    Number,   ///< one scalar read
    Counted,  ///< computed from their positions
    Lines,    ///< one copy
    Listed,   ///< a copy for each line, whose place is looked up
    Turned,   ///< one copy, and a transposition
    Spaced,   ///< one copy of all that lies between them, and a Gather
    Singly,   ///< a block for each element
    Table,    ///< one copy of all that could be looked up, and a Gather
    Scalar,   ///< a scalar loop
};

/// An access as lines of elements. A column is one line.
struct Footprint {
    Spread spread = Spread::Number;
    Route route = Route::Number;
    DType type = DType::Float32;
    Size stride;  ///< between lines
    Size step;    ///< along one

    /// What each element takes in the queue.
    std::int64_t staged_bytes() const;
};

struct TileSize {
    std::int64_t lines = 1;
    std::int64_t pitch = 0;

    /// How many elements a tensor of that spread has room for.
    std::int64_t capacity(Spread spread) const;
};

/// An amount of the unified buffer: bytes for each element of a tensor of each spread, and last for each
/// line.
struct Room {
    std::array<std::int64_t, 5> bytes{};

    Room() = default;
    Room(Spread spread, std::int64_t each) { bytes.at(static_cast<std::size_t>(spread)) = each; }
    Room& operator+=(const Room& other);
    std::int64_t at(const TileSize& size) const;

    /// In terms of the kernel's constants.
    std::string text() const;
};

/// The kernel's constant for `TileSize::capacity`.
std::string_view capacity_name(Spread spread);

struct Layout {
    enum class Walk {
        Across,  ///< lines and lanes are both rows, and a step's own axes are loops
        Along,   ///< a line is a row, and the lanes run along each step's last axis
        Down,    ///< a lane is a row, and the lines run along each step's last axis
    };

    const Plan& plan;
    const Nest& nest;
    Walk walk = Walk::Across;
    std::optional<std::size_t> line_row;
    std::optional<std::size_t> lane_row;
    bool keeps_rows = false;  ///< a tile holds whole rows, and all the steps work on it there

    std::optional<std::size_t> line_axis(const Step& step) const {
        return walk == Walk::Down ? last_own(step) : line_row;
    }
    std::optional<std::size_t> lane_axis(const Step& step) const {
        return walk == Walk::Along ? last_own(step) : lane_row;
    }
    Size line_count(const Step& step) const { return extent(step, line_axis(step)); }
    Size lane_count(const Step& step) const { return extent(step, lane_axis(step)); }

    /// Of what there is one of for each row.
    Spread row_spread() const {
        return walk == Walk::Along ? Spread::Column : walk == Walk::Down ? Spread::Line : Spread::Whole;
    }
    Spread spread_of(const Step& step) const {
        return nest.has_own_axes(step) ? Spread::Whole : row_spread();
    }

    Footprint load(const Step& step, const Access& access) const;
    Footprint store(const Step& step) const;

    /// Whether a load's value is in the unified buffer already, and whether a step's must leave it.
    bool is_held(const Access& load) const;
    bool is_stored(const Step& step) const;

private:
    std::optional<std::size_t> last_own(const Step& step) const;
    static Size extent(const Step& step, std::optional<std::size_t> axis) {
        return axis ? step.extents[*axis] : 1;
    }
    Footprint footprint(const Step& step, const Access& access, Spread spread) const;
};

}  // namespace evokernel::compiler
