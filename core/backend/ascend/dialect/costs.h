#pragma once

#include "core/backend/ascend/dialect/layout.h"
#include "core/backend/ascend/emulator/chip.h"

namespace evokernel::compiler::ascend {

/// The layouts in which `nest` has a vector form.
std::vector<Layout> layouts_of(const Plan& plan, const Nest& nest, bool may_keep_rows);

/// The vector calls for `value`, but for those of the terms in `done`, which its own then join.
double calls_in(const Expr& value, std::vector<Instruction>& done);

/// Sizes a layout's tiles, by a rough count of the cycles that each pipe spends on them.
class TileCosts {
public:
    struct Choice {
        TileSize size;
        double cycles = 0;
    };

    TileCosts(const Layout& layout, const Tiling& asked, const Hardware& hardware);

    std::int64_t cores() const { return cores_; }

    /// About what the layout needs of the unified buffer, before its kernel is written.
    const Room& likely_room() const { return likely_room_; }

    /// The sizes at which `room` fits, fastest first. They are as near as can be to any that was asked for.
    std::vector<Choice> choices(const Room& room) const;

    /// What the kernel's constants must be multiples of.
    TileSize units() const { return {turns_ ? unit_ : 1, unit_}; }

    /// Whether calls on its tiles may read what no copy has filled, in terms of those constants; empty if
    /// not.
    std::string gaps() const;

private:
    struct Copy {
        Spread spread;
        Route route;
        double bytes;     ///< for each element
        bool is_regular;  ///< one call takes all of its lines
        bool is_store;
    };
    struct Work {
        std::int64_t loops = 1;
        std::int64_t lines = 1;
        std::int64_t lanes = 1;
        bool has_own_axes = false;
        bool accumulates = false;
        double calls = 0;
        std::vector<Copy> copies;
    };
    struct Pipes {
        double in = 0;
        double vector = 0;
        double out = 0;
    };

    void add_copy(const Footprint& footprint, bool is_store);
    Pipes cycles_of(const Work& work, const TileSize& size) const;
    double cycles_of(const TileSize& size) const;
    std::vector<std::int64_t> cuts(std::int64_t length, std::int64_t most, std::int64_t unit,
                                   std::int64_t other_parts) const;

    evokernel_emu::CoreCosts chip_;
    Layout::Walk walk_;
    bool keeps_rows_;
    std::int64_t cores_;
    std::int64_t buffers_;
    std::int64_t most_bytes_;
    std::int64_t wanted_bytes_;
    std::int64_t rows_;  ///< those that are no part of a tile
    std::int64_t lines_ = 1;
    std::int64_t lanes_ = 1;
    std::int64_t kept_length_ = 1;
    TileSize asked_;
    std::int64_t unit_ = 8;
    bool turns_ = false;
    bool gathers_ = false;
    std::vector<Size> widths_;
    std::vector<Work> works_;
    Room likely_room_;
};

}  // namespace evokernel::compiler::ascend
