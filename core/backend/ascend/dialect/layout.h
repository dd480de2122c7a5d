#pragma once

#include <array>

#include "core/backend/ascend/dialect/kernel.h"
#include "core/compiler/loops/tiling.h"

// A tile is some lines of neighbouring lanes. A layout says which of a nest's axes those are.
namespace evokernel::compiler::ascend {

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
        Across,  ///< lines and lanes are both rows, and a stage's own axes are loops
        Along,   ///< a line is a row, and the lanes run along each stage's last axis
        Down,    ///< a lane is a row, and the lines run along each stage's last axis
    };

    const Plan& plan;
    const Nest& nest;
    Walk walk = Walk::Across;
    std::optional<std::size_t> line_row;
    std::optional<std::size_t> lane_row;
    bool keeps_rows =
        false;  ///< a tile holds whole rows, or whole pieces of a stream, and stages work on it there

    static Layout of(const Site& site, const Tiling& tiling);

    /// Its axes, as a tiling has them.
    std::optional<std::size_t> lines() const { return walk == Walk::Down ? kTerms : line_row; }
    std::optional<std::size_t> lanes() const { return walk == Walk::Along ? kTerms : lane_row; }

    bool keeps(const Stage& stage) const { return keeps_rows && (!nest.stream || stage.is_streamed); }

    std::optional<std::size_t> line_axis(const Stage& stage) const {
        return walk == Walk::Down ? last_own(stage) : line_row;
    }
    std::optional<std::size_t> lane_axis(const Stage& stage) const {
        return walk == Walk::Along ? last_own(stage) : lane_row;
    }
    Size line_count(const Stage& stage) const { return extent(stage, line_axis(stage)); }
    Size lane_count(const Stage& stage) const { return extent(stage, lane_axis(stage)); }

    /// Of what there is one of for each row.
    Spread row_spread() const {
        return walk == Walk::Along ? Spread::Column : walk == Walk::Down ? Spread::Line : Spread::Whole;
    }
    Spread spread_of(const Stage& stage) const {
        return nest.has_own_axes(stage) ? Spread::Whole : row_spread();
    }

    Footprint load(const Stage& stage, const Access& access) const;
    Footprint store(const Stage& stage) const;

    /// Whether a load's value is in the unified buffer already, and whether a stage's must leave it.
    bool is_held(const Access& load) const;
    bool is_stored(const Stage& stage) const;

private:
    std::optional<std::size_t> last_own(const Stage& stage) const;
    static Size extent(const Stage& stage, std::optional<std::size_t> axis) {
        return axis ? stage.extents[*axis] : 1;
    }
    Footprint footprint(const Stage& stage, const Access& access, Spread spread) const;
};

}  // namespace evokernel::compiler::ascend
