#pragma once

#include <map>

#include "core/compiler/ir/contraction.h"
#include "core/compiler/ir/nest.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// As an axis of a nest: the last own axis of each stage. Any other number is one of the rows' axes.
constexpr std::size_t kTerms = SIZE_MAX;

/// A step with a `*` lets a backend do something, and one with a name tells it to.
enum class Wish { No, May, Must };

/// How a product is cut along its rows, columns or depth.
struct Cut {
    std::int64_t block = 0;   ///< what a core takes at a time
    std::int64_t base = 0;    ///< what its matrix unit takes of that
    std::int64_t unroll = 0;  ///< the rows, or the vectors of columns, that it holds in registers

    bool operator==(const Cut&) const = default;
};

/// How a nest's axes are cut into tiles, and how those are run. A part's steps fill in some of it, where 0
/// means no choice. A backend answers with whole ones, which have only what it will really do.
struct Tiling {
    enum class Form {
        Elements,  ///< one at a time
        Tiles,     ///< some lines of neighbouring lanes at a time
        Product,
        Chain,  ///< some rows through two products, whose `product` has no columns
    };
    enum class Operand { Any, Left, Right, Smaller };

    struct OfStage {
        bool is_whole = false;     ///< one visit to a tile does all its terms
        bool compensates = false;  ///< its sum takes so many additions that it would drift
    };

    Form form = Form::Elements;
    std::optional<std::size_t> lines;
    std::optional<std::size_t> lanes;
    std::map<std::size_t, std::int64_t>
        splits;                ///< a tile's length along each of those, unless that is all of it
    std::int64_t percent = 0;  ///< of a core's memory, for tiles
    Axes order;                ///< of the loops over the rows

    bool is_vectorised = false;
    std::int64_t width = 0;  ///< of a vector, where the device leaves that open
    bool transposes = false;
    Wish bind = Wish::No;
    std::int64_t sharers = 0;  ///< the cores that share the tiles, or the threads that share a row
    std::int64_t threads = 0;  ///< in a block
    std::int64_t unroll = 0;
    Wish keep = Wish::No;
    std::int64_t kept_terms = 0;
    bool pipelines = false;
    bool prefetches = false;
    bool bypasses = false;
    bool is_atomic = false;
    bool approximates = false;
    bool skips = false;
    bool overlaps = false;

    bool is_tensorised = false;
    bool uses_tensor_cores = false;
    bool uses_warpgroups = false;
    bool uses_fractals = false;
    bool uses_dots = false;
    bool shifts_taps = false;
    Operand packed = Operand::Any;
    bool prepacks = false;
    Cut rows;
    Cut columns;
    Cut depth;
    std::int64_t column_percent = 0;

    // Only a backend sets the rest.
    std::optional<Contraction> product;  ///< with the axes that it does not block among the batch
    std::int64_t packed_floats = 0;      ///< for `prepacks`
    std::map<BufferId, Size> slots;  ///< the room for buffers that only pass tiles from one core to another
    std::vector<OfStage> stages;
    double cycles = 0;  ///< of the busiest core, if it has an estimate

    /// Where threads count through all the rows as one axis, and through a stage's own axes likewise if they
    /// share a row: how many rows a block of them takes.
    std::int64_t rows_in_block = 0;
    bool rows_keep_step = false;  ///< rows that are in no one tile must still take the same turns

    std::map<std::string, std::string> reasons;  ///< why not, by the word of a step

    bool spans(std::size_t axis) const { return lines == axis || lanes == axis; }
    std::int64_t split_of(std::optional<std::size_t> axis) const {
        return axis && splits.contains(*axis) ? splits.at(*axis) : 0;
    }
};

/// A nest, with all that decides how it can run.
struct Site {
    const Plan& plan;
    const Nest& nest;
    const Hardware& hardware;
};

/// Whether `stage` is a sum that would drift if one running value took so many `additions`.
bool drifts(const Stage& stage, const Size& additions);

/// One element at a time, which suits any nest. `reason` is why it has no other form, if it has none.
Tiling by_elements(const Nest& nest, const std::string& reason);

}  // namespace evokernel::compiler
