#include "core/backend/ascend/dialect/costs.h"

#include <algorithm>
#include <cmath>

#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/dialect/tilings.h"
#include "core/base/text.h"

namespace evokernel::compiler::ascend {
namespace {

using Walk = Layout::Walk;

constexpr std::int64_t kPlainTile = 256;
constexpr std::int64_t kMostLines = 240;
constexpr std::int64_t kLongestSerialSum = 1 << 16;

// What the generated loops reach, with their bookkeeping and their conflicts of banks.
constexpr double kLanesPerCycle = 40;
constexpr double kAccessesOfScalarElement = 4;
/// Whether every stage works on just the elements that the stages before it left.
bool can_keep_rows(const Nest& nest) {
    std::optional<Size> length;
    for (const auto& stage : nest.stages) {
        if (nest.stream && !stage.is_streamed) continue;
        if (stage.extents.size() > nest.rows.size() + 1 || stage.kind != StageKind::Plain) return false;
        if (nest.has_own_axes(stage) &&
            std::exchange(length, stage.extents.back()).value_or(stage.extents.back()) !=
                stage.extents.back())
            return false;
        for (const auto& load : loads_of(stage.value)) {
            const auto* writer = nest.writer_of(load.buffer);
            const bool is_kept = writer != nullptr && writer->is_streamed == stage.is_streamed;
            if (is_kept && !nest.gives_row_value(*writer) && load != writer->store) return false;
        }
    }
    return true;
}

bool has_vector_form(const Layout& layout, const Stage& stage) {
    if (layout.walk == Walk::Along && layout.nest.has_own_axes(stage) && !stage.is_map() &&
        (stage.kind == StageKind::Scan || stage.reduction == Reduction::Product)) {
        return false;
    }
    if (layout.walk == Walk::Across && stage.reduces() && stage.terms() > kLongestSerialSum) return false;
    if (layout.is_stored(stage) && layout.store(stage).route == Route::Scalar) return false;
    // A scalar read goes through a cache that does not see what this kernel has copied out.
    return std::ranges::none_of(loads_of(stage.value), [&](const Access& load) {
        if (layout.is_held(load) || layout.nest.writer_of(load.buffer) == nullptr) return false;
        return layout.load(stage, load).staged_bytes() == 0;
    });
}

}  // namespace

double calls_in(const Expr& value, std::vector<Instruction>& done) {
    double calls = 0;
    std::vector<std::size_t> positions;
    for (auto instruction : linearise(value)) {
        for (auto& operand : instruction.operands) operand = positions[operand];
        positions.push_back(static_cast<std::size_t>(std::ranges::find(done, instruction) - done.begin()));
        if (positions.back() < done.size()) continue;
        const auto op = done.emplace_back(std::move(instruction)).op;
        calls += op <= Op::Load ? 0 : op >= Op::Tanh ? 16 : op >= Op::Divide ? 2 : 1;
    }
    return calls;
}

std::vector<Layout> layouts_of(const Plan& plan, const Nest& nest, bool may_keep_rows) {
    if (nest.stages.front().kind == StageKind::Scatter) return {};
    const bool has_own_axes =
        std::ranges::any_of(nest.stages, [&](const Stage& stage) { return nest.has_own_axes(stage); });
    const bool may_keep = has_own_axes && may_keep_rows && can_keep_rows(nest);
    const auto last = nest.rows.size() - 1;
    std::vector<Layout> layouts;
    for (auto row = nest.rows.size(); row-- > 0;) {
        if (last == 0) layouts.push_back({plan, nest, Walk::Across, std::nullopt, last});
        if (row != last) {
            layouts.push_back({plan, nest, Walk::Across, row, last});
            layouts.push_back({plan, nest, Walk::Across, last, row});
        }
        for (const bool keeps_rows : {true, false}) {
            if (!has_own_axes || (keeps_rows && !may_keep)) continue;
            layouts.push_back({plan, nest, Walk::Along, row, std::nullopt, keeps_rows});
            if (row == last) layouts.push_back({plan, nest, Walk::Down, std::nullopt, row, keeps_rows});
        }
    }
    std::vector<Layout> possible;
    for (const auto& layout : layouts) {
        if (std::ranges::all_of(nest.stages,
                                [&](const Stage& stage) { return has_vector_form(layout, stage); }))
            possible.push_back(layout);
    }
    return possible;
}

TileCosts::TileCosts(const Layout& layout, const Tiling& asked, const Hardware& hardware)
    : chip_(costs_of(hardware)),
      walk_(layout.walk),
      keeps_rows_(layout.keeps_rows),
      cores_(cores_asked(asked, hardware.cores)),
      buffers_(asked.pipelines ? 2 : 1),
      most_bytes_(hardware.local_bytes - kSpareBytes),
      wanted_bytes_(most_bytes_ * (asked.percent != 0 ? asked.percent : 100) / 100),
      rows_(element_count(layout.nest.rows).largest()),
      asked_{asked.split_of(layout.lines()), asked.split_of(layout.lanes())},
      likely_room_(Spread::Whole, 8) {
    for (const auto row : {layout.line_row, layout.lane_row})
        rows_ /= row ? layout.nest.rows[*row].largest() : 1;
    std::vector<Access> loaded;
    std::vector<Instruction> computed;
    for (const auto& stage : layout.nest.stages) {
        if (layout.plan.carried_by(layout.nest, stage)) continue;
        if (!layout.keeps(stage)) {
            loaded.clear();
            computed.clear();
        }
        auto loops = layout.nest.own_iterations(stage).largest();
        if (stage.is_streamed)
            loops *= divide_up(layout.nest.stream->extent.largest(), layout.nest.stream->piece.most);
        if (layout.keeps(stage) && layout.nest.has_own_axes(stage))
            kept_length_ = stage.extents.back().largest();
        if (layout.nest.has_own_axes(stage) && walk_ != Walk::Across) loops /= stage.extents.back().largest();
        works_.push_back({loops, layout.line_count(stage).largest(), layout.lane_count(stage).largest(),
                          layout.nest.has_own_axes(stage), !stage.is_map(), calls_in(stage.value, computed)});
        lines_ = std::max(lines_, works_.back().lines);
        lanes_ = std::max(lanes_, works_.back().lanes);
        if (layout.lane_axis(stage)) widths_.push_back(layout.lane_count(stage));

        for (const auto& load : loads_of(stage.value)) {
            if (layout.is_held(load) || std::ranges::count(loaded, load) > 0) continue;
            loaded.push_back(load);
            const auto footprint = layout.load(stage, load);
            add_copy(footprint, false);
            if (footprint.route == Route::Table)
                add_copy(layout.load(stage, load.lookups.front().index), false);
        }
        if (layout.is_stored(stage)) add_copy(layout.store(stage), true);
    }
}

void TileCosts::add_copy(const Footprint& footprint, bool is_store) {
    const auto bytes = footprint.staged_bytes();
    works_.back().copies.push_back({footprint.spread, footprint.route, static_cast<double>(bytes),
                                    footprint.route == Route::Turned ||
                                        footprint.stride >= footprint.step.magnitude() * works_.back().lanes,
                                    is_store});
    if (keeps_rows_ || works_.size() == 1) likely_room_ += Room(footprint.spread, bytes * buffers_);
    turns_ = turns_ || footprint.route == Route::Turned;
    gathers_ = gathers_ || footprint.route >= Route::Spaced;
    const std::int64_t per_block = 32 / element_bytes(footprint.type);
    if (bytes > 0) unit_ = std::max({unit_, per_block, turns_ ? 16L : 8L});
}

TileCosts::Pipes TileCosts::cycles_of(const Work& work, const TileSize& size) const {
    const auto lines = static_cast<double>(std::min(size.lines, work.lines));
    const auto width = static_cast<double>(std::min(size.pitch, work.lanes));
    const auto count = work.lanes == 1 && !work.has_own_axes && walk_ == Walk::Along
                           ? lines
                           : (lines - 1) * static_cast<double>(size.pitch) + width;
    Pipes pipes{0, (work.calls + (work.accumulates ? 1 : 0)) * (chip_.vector_start + count / kLanesPerCycle),
                0};
    if (work.accumulates && walk_ == Walk::Along) pipes.vector += 3 * chip_.vector_start + 7 * lines;
    if (work.accumulates && walk_ == Walk::Down) pipes.vector += chip_.vector_start * std::log2(2 * lines);
    for (const auto& copy : work.copies) {
        auto outer = copy.spread == Spread::Whole ? lines : 1;
        auto inner = copy.spread == Spread::Column ? lines : width;
        if (copy.route == Route::Turned) {
            std::swap(outer, inner);
            pipes.vector += std::ceil(outer / 16) * (2 * chip_.vector_start + inner);
        }
        if (copy.route >= Route::Spaced) pipes.vector += outer * inner / chip_.gathered_per_cycle;
        auto& pipe = copy.is_store ? pipes.out : pipes.in;
        const auto line = 4 + (inner * copy.bytes + 64) / chip_.copy_bytes_per_cycle;
        switch (copy.route) {
            case Route::Number:
            case Route::Counted: pipes.vector += kAccessesOfScalarElement * chip_.scalar_local_access; break;
            case Route::Scalar:
                pipes.vector += outer * inner * kAccessesOfScalarElement * chip_.scalar_local_access;
                break;
            case Route::Singly: pipe += outer * (chip_.copy_latency + 6 * inner); break;
            case Route::Table:
                pipe += chip_.copy_latency + outer * static_cast<double>(work.lanes) / 10;
                break;
            default:
                pipe += chip_.copy_latency * (copy.is_regular && copy.route != Route::Listed ? 1 : outer) +
                        outer * line;
        }
    }
    return pipes;
}

double TileCosts::cycles_of(const TileSize& size) const {
    Pipes total;
    double unhidden = 0;  // nothing overlaps the first copy in, or the last copy out
    for (const auto& work : works_) {
        const auto pieces = walk_ == Walk::Along  ? divide_up(work.lanes, size.pitch)
                            : walk_ == Walk::Down ? divide_up(work.lines, size.lines)
                                                  : 1;
        const auto times = static_cast<double>(work.loops * pieces);
        const auto [in, vector, out] = cycles_of(work, size);
        total = {
            total.in + in * times, total.vector + vector * times,
            total.out + out * (work.accumulates && work.has_own_axes && walk_ != Walk::Down ? 1 : times)};
        unhidden += (in + out) / 2;
    }
    const auto parts = rows_ * (walk_ == Walk::Down ? 1 : divide_up(lines_, size.lines)) *
                       (walk_ == Walk::Along ? 1 : divide_up(lanes_, size.pitch));
    const auto sum = total.in + total.vector + total.out;
    const auto each = buffers_ == 1 ? sum : std::max({total.in, total.vector, total.out}) + sum / 8;
    return static_cast<double>(divide_up(parts, cores_)) * each + unhidden +
           chip_.launch_of_core * static_cast<double>(std::min(parts, cores_));
}

/// Lengths of equal pieces, from the longest down, with those that give every core as many.
std::vector<std::int64_t> TileCosts::cuts(std::int64_t length, std::int64_t most, std::int64_t unit,
                                          std::int64_t other_parts) const {
    constexpr int kHalvings = 7;
    std::vector<std::int64_t> lengths;
    if (most < unit) return lengths;
    auto pieces = divide_up(length, most / unit * unit);
    for (int i = 0; i < kHalvings; ++i, pieces *= 2) {
        for (const auto count : {pieces, round_up(pieces * other_parts, cores_) / other_parts}) {
            const auto piece = round_up(divide_up(length, count), unit);
            const auto aligned = round_up(piece, 64);
            lengths.push_back(unit > 1 && count > 1 && aligned <= most && piece > 256 ? aligned : piece);
        }
    }
    std::ranges::sort(lengths, std::greater{});
    lengths.erase(std::ranges::unique(lengths).begin(), lengths.end());
    return lengths;
}

std::vector<TileCosts::Choice> TileCosts::choices(const Room& room) const {
    const auto line_unit = units().lines;
    const bool keeps_lanes = keeps_rows_ && walk_ == Walk::Along;
    const bool keeps_lines = keeps_rows_ && walk_ == Walk::Down;
    const TileSize smallest{keeps_lines ? round_up(kept_length_, line_unit) : line_unit,
                            keeps_lanes ? round_up(kept_length_, unit_) : unit_};
    const auto fits = [&](const TileSize& size) {
        const auto elements = size.lines * size.pitch;
        const bool is_plain = elements <= std::max(kPlainTile, smallest.lines * smallest.pitch);
        return size.lines <= kMostLines && elements <= kLargestTile &&
               room.at(size) <= (is_plain ? most_bytes_ : wanted_bytes_);
    };
    const auto most = [](std::int64_t unit, std::int64_t limit, const auto& holds) {
        std::int64_t found = 0;
        for (auto stage = kLargestTile; stage > 0; stage /= 2) {
            while ((found + stage) * unit <= limit && holds((found + stage) * unit)) found += stage;
        }
        return found * unit;
    };
    if (!fits(smallest)) return {};
    const auto lengths = [&](std::int64_t asked, std::int64_t length, std::int64_t longest, std::int64_t unit,
                             std::int64_t others) {
        return asked != 0 ? std::vector{std::min(round_up(asked, unit), longest)}
                          : cuts(length, longest, unit, others);
    };
    std::vector<Choice> found;
    const auto fewest_lines =
        keeps_lines || asked_.pitch != 0 ? smallest.lines : std::max(smallest.lines, asked_.lines);
    const auto widest_with = [&](std::int64_t lines) {
        return most(unit_, kLargestTile, [&](std::int64_t pitch) { return fits({lines, pitch}); });
    };
    const auto widest = std::max(widest_with(round_up(fewest_lines, line_unit)), unit_);
    for (const auto pitch :
         keeps_lanes ? std::vector{smallest.pitch} : lengths(asked_.pitch, lanes_, widest, unit_, rows_)) {
        const auto tallest =
            most(line_unit, kMostLines, [&](std::int64_t lines) { return fits({lines, pitch}); });
        const auto others = rows_ * (walk_ == Walk::Along ? 1 : divide_up(lanes_, pitch));
        for (const auto lines : keeps_lines ? std::vector{smallest.lines}
                                            : lengths(asked_.lines, lines_, tallest, line_unit, others)) {
            if (lines > 0 && fits({lines, pitch}))
                found.push_back({{lines, pitch}, cycles_of({lines, pitch})});
        }
    }
    std::ranges::stable_sort(found, {}, &Choice::cycles);
    return found;
}

std::string TileCosts::gaps() const {
    if (turns_) return "true";
    std::vector<std::string> ragged;
    for (const auto& width : widths_) {
        if (!width.is_fixed()) return "kLines > 1";
        auto text = fmt::format("{} % kWidth != 0", width);
        // A copy fills its last block.
        if (!gathers_ && width % 8 != 0)
            text = fmt::format("({} && ({} + 7) / 8 * 8 != kWidth)", text, width);
        if (std::ranges::count(ragged, text) == 0) ragged.push_back(std::move(text));
    }
    return ragged.empty() ? "" : fmt::format("kLines > 1 && ({})", join(ragged, " || "));
}

}  // namespace evokernel::compiler::ascend
