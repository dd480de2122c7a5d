#include "core/backend/cpu/emit/nest_writer.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kPlainWidth = 256;
// A tile's running values should stay in the first-level cache.
constexpr std::int64_t kWidestTile = 4096;
constexpr std::int64_t kCacheLineElements = 16;

// Each term that is summed in a register may be a stream from memory, and a core can follow only so many.
constexpr std::int64_t kMostTermsInRegisters = 32;
constexpr std::int64_t kTermsAtOnce = 8;

std::string tile_array(const Buffer& buffer) { return "tile" + row_variable(buffer).substr(3); }

}  // namespace

bool NestWriter::fits_registers(const Step& step) const {
    return nest_.gives_row_value(step) &&
           (!step.reduces() || (knobs_.vectorize != 0 && step.terms() <= kMostTermsInRegisters));
}

std::int64_t NestWriter::tile_width() const {
    const auto columns = nest_.rows.back().largest();
    std::int64_t revisited = 1;  // elements of each row that a later step reads again
    for (const auto& step : std::span(nest_.steps).subspan(1))
        revisited = std::max(revisited, nest_.own_iterations(step).largest());
    const bool is_one_pass =
        std::ranges::all_of(nest_.steps, [&](const Step& step) { return fits_registers(step); });
    auto width = is_one_pass ? kWidestTile : kPlainWidth;
    if (!is_one_pass && knobs_.tile_percent != 0)
        width = std::clamp(hardware_.local_bytes * knobs_.tile_percent / 100 / 4 / revisited,
                           4 * kCacheLineElements, kWidestTile);
    const auto tiles =
        std::max(divide_up(columns, width), divide_up(cores_, element_count(nest_.rows).largest() / columns));
    return round_up(divide_up(columns, tiles), kCacheLineElements);
}

void NestWriter::write_tile() {
    code_.description = "A tile of neighbouring results, one in each lane.";
    const auto last = nest_.rows.size() - 1;
    const auto width = tile_width();
    for (std::size_t axis = 0; axis < last; ++axis)
        code_.loops.push_back({index_name(nest_, axis), nest_.rows[axis]});
    code_.loops.push_back({"first", nest_.rows[last], width});
    if (nest_.rows[last].upper_bound() <= width) {
        body_.line("const int64_t width = {};", nest_.rows[last].text());
    } else {
        body_.line("const int64_t width = least({}, {} - first);", width, nest_.rows[last]);
    }
    for (auto step = nest_.steps.begin(); step != nest_.steps.end();) {
        const auto end =
            std::find_if_not(step, nest_.steps.end(), [&](const Step& s) { return fits_registers(s); });
        if (end != step) {
            write_in_registers({std::exchange(step, end), end});
        } else if (step->reduces()) {
            write_long_reduction(*step++);
        } else {
            write_tile_pass(*step++);
        }
    }
}

void NestWriter::over_tile(std::string_view walk, const std::function<void()>& write_lanes) {
    // Lanes that are done twice would read their own results.
    if (plan_.works_in_place(nest_)) walk = "sweep";
    body_.open("{}<{}>(width, [&](int64_t column, auto lanes)", walk, nest_.rows.back() < 64 ? 1 : unroll());
    body_.line("const int64_t {} = first + column;", index_name(nest_, nest_.rows.size() - 1));
    write_lanes();
    body_.close(");");
}

std::string NestWriter::tile_value(const Step& step) {
    const auto lane_axis = nest_.rows.size() - 1;
    return arithmetic_.write(body_, step.value, [&](Access access) {
        if (in_registers_.contains(access.buffer)) return row_value(access.buffer);
        if (nest_.is_row_value(access.buffer))
            return fmt::format("load(&{}[column], lanes)", tile_array(plan_.buffers[access.buffer]));
        auto loaded = load(access, lane_axis);
        const bool is_stream = !access.counts() && access.lookups.empty() && access.strides[lane_axis] == 1 &&
                               plan_.buffers[access.buffer].slice_depth == 0 &&
                               nest_.rows.back() >= kPlainWidth;
        const bool is_window = step.reduces() && fits_registers(step);
        if (knobs_.prefetch != 0 && knobs_.vectorize != 0 && &step == &nest_.steps.front() && is_stream &&
            !is_window) {
            access.offset += kPrefetchElements;
            body_.line("__builtin_prefetch({});", pointer(access));
        }
        return loaded;
    });
}

/// Steps that each give a row one value share one walk over the tile.
void NestWriter::write_in_registers(std::span<const Step> steps) {
    const auto lane_axis = nest_.rows.size() - 1;
    const auto is_read_later = [&](const Step& step) {
        return std::any_of(steps.data() + steps.size(), nest_.steps.data() + nest_.steps.size(),
                           [&](const Step& later) { return later.reads(step.store.buffer); });
    };
    for (const auto& step : steps) {
        if (is_read_later(step))
            body_.line("alignas(64) float {}[{}];", tile_array(plan_.buffers[step.store.buffer]),
                       tile_width());
    }
    over_tile("cover", [&] {
        for (const auto& step : steps) {
            const auto buffer = step.store.buffer;
            if (!step.reduces() && !nest_.reads(buffer)) {
                store(step.store, lane_axis, tile_value(step));
                continue;
            }
            const auto result = row_value(buffer);
            if (step.reduces()) {
                arithmetic_.need("math/reductions.h");
                body_.line("Vec {} = splat({}::kIdentity);", result, reduction_name(step.reduction));
                for (auto axis = step.kept; axis < step.extents.size(); ++axis) {
                    if (linearise(step.value).size() < kTermsAtOnce)
                        body_.line("#pragma GCC unroll {}", kTermsAtOnce);
                    body_.open_loop(index_name(nest_, axis), step.extents[axis]);
                }
                body_.line("{0} = {1}::combine({0}, {2});", result, reduction_name(step.reduction),
                           tile_value(step));
                body_.close_blocks(step.extents.size() - step.kept);
            } else {
                body_.line("const Vec {} = {};", result, tile_value(step));
            }
            in_registers_.insert(buffer);
            if (is_read_later(step))
                body_.line("store(&{}[column], {}, lanes);", tile_array(plan_.buffers[buffer]), result);
            if (plan_.escapes(nest_, buffer)) store(step.store, lane_axis, result);
        }
    });
    in_registers_.clear();
}

void NestWriter::declare_long_sums(std::string_view running) {
    arithmetic_.need("cpu/long_sums.h");
    body_.line("LongSums<{}> {}_long;", tile_width(), running);
}

/// The running values stay in the cache. Several terms go in at each visit.
void NestWriter::write_long_reduction(const Step& step) {
    arithmetic_.need("math/reductions.h");
    const auto running = tile_array(plan_.buffers[step.store.buffer]);
    const auto combiner = reduction_name(step.reduction);
    const auto last = step.extents.size() - 1;
    const auto index = index_name(nest_, last);
    const auto& terms = step.extents[last];
    const bool is_jammed = knobs_.vectorize != 0;
    body_.line("alignas(64) float {}[{}];", running, tile_width());
    body_.line("for (float& value : {}) value = {}::kIdentity;", running, combiner);
    const bool carries =
        drifts(step, step.terms().largest() / (is_jammed ? std::min(kTermsAtOnce, terms.largest()) : 1));
    if (carries) declare_long_sums(running);
    const auto opened = open_own_loops(step, last);
    body_.open_loop(is_jammed ? "block" : index, terms, is_jammed ? kTermsAtOnce : 1);
    over_tile("sweep", [&] {
        if (is_jammed) {
            body_.line("Vec part = splat({}::kIdentity);", combiner);
            const auto end = terms % kTermsAtOnce == 0
                                 ? fmt::format("block + {}", kTermsAtOnce)
                                 : fmt::format("least(block + {}, {})", kTermsAtOnce, terms.text());
            body_.open("for (int64_t {0} = block; {0} < {1}; ++{0})", index, end);
            body_.line("part = {}::combine(part, {});", combiner, tile_value(step));
            body_.close();
        } else {
            body_.line("const Vec part = {};", tile_value(step));
        }
        body_.line("store(&{0}[column], {1}::combine(load(&{0}[column], lanes), part), lanes);", running,
                   combiner);
    });
    if (carries) body_.line("{0}_long.count_term({0});", running);
    body_.close_blocks(opened + 1);
    if (carries) body_.line("{0}_long.add_to({0});", running);
    if (plan_.escapes(nest_, step.store.buffer))
        over_tile("cover", [&] {
            store(step.store, nest_.rows.size() - 1, fmt::format("load(&{}[column], lanes)", running));
        });
}

/// A step that stores at every index of its own axes: a map, a scan or a scatter.
void NestWriter::write_tile_pass(const Step& step) {
    const auto combiner = reduction_name(step.reduction);
    if (step.kind == StepKind::Scan) {
        arithmetic_.need("math/reductions.h");
        body_.line("alignas(64) float running[{}];", tile_width());
        body_.line("for (float& value : running) value = {}::kIdentity;", combiner);
    }
    const bool carries = drifts(step, step.terms());
    if (carries) declare_long_sums("running");
    const auto opened = open_own_loops(step, step.extents.size());
    over_tile(step.is_map() ? "cover" : "sweep", [&] {
        auto value = tile_value(step);
        if (step.kind == StepKind::Scan) {
            body_.line("const Vec so_far = {}::combine(load(&running[column], lanes), {});", combiner,
                       std::exchange(
                           value, carries ? "load(&running_long.totals[column], lanes) + so_far" : "so_far"));
            body_.line("store(&running[column], so_far, lanes);");
        }
        store(step.store, nest_.rows.size() - 1, value);
    });
    if (carries) body_.line("running_long.count_term(running);");
    body_.close_blocks(opened);
}

}  // namespace evokernel::compiler
