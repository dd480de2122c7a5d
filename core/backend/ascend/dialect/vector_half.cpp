#include "core/backend/ascend/dialect/vector_half.h"

#include "core/backend/ascend/dialect/tilings.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::int64_t kUsualStrip = 8400;
constexpr std::int64_t kMostStripLines = 240;
constexpr std::int64_t kStripLines = 8;

Phase phase_of(const Nest& nest, const Stage& stage, bool has_streamed) {
    const bool has_columns = yield_of(nest, stage) == Yield::Columns;
    if (stage.is_streamed) return has_columns ? Phase::Columns : Phase::Terms;
    return has_streamed ? Phase::End : has_columns ? Phase::StartOfColumns : Phase::StartOfRows;
}

}  // namespace

VectorHalf::VectorHalf(const Site& site, int buffers, Helpers& helpers, AscendKernel& kernel)
    : site_(site),
      chain_(as_chain(site.nest).value()),
      rest_(without_products()),
      layout_{site.plan, rest_, Layout::Walk::Along, line_axis_of(site.nest, chain_), std::nullopt, true},
      writer_(layout_, buffers, helpers, kernel) {
    find_lasting_values();
    for (std::size_t phase = 0; phase < kPhases; ++phase) write_phase(static_cast<Phase>(phase));
}

Nest VectorHalf::without_products() {
    const auto& nest = site_.nest;
    const auto& unmasked = nest.stream->values_in_limits;
    Nest rest{nest.rows};
    for (std::size_t phase = 0; phase < kPhases; ++phase) {
        bool has_streamed = false;
        for (const auto& stage : nest.stages) {
            has_streamed |= stage.is_streamed;
            if (&stage == chain_.first || &stage == chain_.second ||
                phase_of(nest, stage, has_streamed) != static_cast<Phase>(phase))
                continue;
            auto& own = rest.stages.emplace_back(stage);
            if (unmasked.contains(stage.name)) own.value = unmasked.at(stage.name);
        }
        ends_.at(phase) = rest.stages.size();
    }
    const auto move = [&](BufferId buffer, const Size& pitch) {
        move_to_slots(rest.stages, buffer, line_axis_of(nest, chain_), nest.rows.size(), pitch,
                      variable("slot_line") * pitch);
    };
    move(chain_.first->store.buffer, Size(nest.stream->piece));
    move(chain_.back.left.buffer, Size(nest.stream->piece));
    move(chain_.second->store.buffer, variable("kColumns"));
    return rest;
}

std::span<const Stage> VectorHalf::stages(Phase phase) const {
    const auto place = static_cast<std::size_t>(phase);
    const auto first = place == 0 ? 0 : ends_.at(place - 1);
    return std::span(rest_.stages).subspan(first, ends_.at(place) - first);
}

void VectorHalf::find_lasting_values() {
    for (const auto phase : {Phase::StartOfRows, Phase::Terms, Phase::StartOfColumns, Phase::Columns}) {
        const auto own = stages(phase);
        const auto later = std::span(own.data() + own.size(), rest_.stages.data() + rest_.stages.size());
        const auto behind = std::span(stages(Phase::StartOfColumns).data(), later.data() + later.size());
        for (const auto& stage : own) {
            const auto id = stage.store.buffer;
            const auto reads = [&](const Stage& other) { return other.reads(id); };
            if (std::ranges::none_of(later, reads) && stage.is_streamed) continue;
            const bool has_columns = !rest_.gives_row_value(stage);
            lasting_.push_back({id, "held_" + site_.plan.buffers[id].stem(), has_columns,
                                !has_columns && std::ranges::any_of(behind, reads)});
        }
    }
}

void VectorHalf::write_phase(Phase phase) {
    const bool is_behind = phase >= Phase::StartOfColumns;
    for (const auto& [id, name, has_columns, is_handed_back] : lasting_) {
        writer_.place(id, has_columns ? TileValue{name + "[done * kPitch]", Spread::Whole}
                          : is_behind && is_handed_back
                              ? TileValue{name + "[(1 + piece.slot) * kShare + done]", Spread::Column}
                              : TileValue{name + "[done]", Spread::Column});
    }
    // After the last piece, an accumulator is as good as scratch.
    std::vector<std::string> spare;
    for (const auto& each : lasting_) {
        const auto reads = [&](const Stage& stage) { return stage.reads(each.buffer); };
        if (phase == Phase::End && each.has_columns && std::ranges::any_of(stages(phase), reads))
            writer_.calls().borrow(spare.emplace_back(writer_.held(each.buffer).text));
    }
    writer_.hide_lanes(phase == Phase::Terms);
    if (!stages(phase).empty()) writer_.write(pass_of({Statement::Kind::Work, stages(phase), {true}}));
    for (const auto& tile : spare) writer_.calls().give_back(tile);
    codes_.at(static_cast<std::size_t>(phase)) = std::exchange(writer_.code(), {});
}

bool VectorHalf::is_possible() const {
    return std::ranges::none_of(rest_.stages, [&](const Stage& stage) {
        return stage.is_exact() || (stage.reduces() && stage.reduction == Reduction::Product) ||
               (layout_.is_stored(stage) && layout_.store(stage).route == Route::Scalar);
    });
}

std::optional<ChainTiles> VectorHalf::tiles_for(std::int64_t rows) const {
    const auto unit = kStripLines * (writer_.copies().turns() ? 2 : 1);
    const auto share = round_up(divide_up(rows, 2), unit);
    const auto strip = (site_.nest.stream->piece.most + 15) / 32 * 32 + 16;
    const auto pitch = round_up(chain_.second->extents[rest_.rows.size()].upper_bound(), 32);
    const auto lines_in = [&](std::int64_t tile, std::int64_t length) {
        const auto most = std::clamp(tile / length / unit * unit, unit, kMostStripLines);
        return round_up(divide_up(share, divide_up(share, most)), unit);
    };
    const auto room = writer_.room();
    for (auto tile = kUsualStrip; tile >= unit * kStripLines; tile /= 2) {
        ChainTiles tiles{.term_lines = lines_in(tile, strip), .strip = strip, .pitch = pitch};
        tiles.column_lines = lines_in(std::max(tile, tiles.term_lines * strip), pitch);
        tiles.share = std::max(round_up(share, tiles.term_lines), round_up(share, tiles.column_lines));
        const TileSize terms{tiles.term_lines, strip};
        const TileSize columns{tiles.column_lines, pitch};
        auto bytes = room.bytes.back() * std::max(terms.lines, columns.lines);
        for (const auto spread : {Spread::Number, Spread::Column, Spread::Line, Spread::Whole})
            bytes += room.bytes.at(static_cast<std::size_t>(spread)) *
                     std::max(terms.capacity(spread), columns.capacity(spread));
        for (const auto& each : lasting_)
            bytes += 4 * (tiles.share * (each.has_columns ? pitch : each.is_handed_back ? 3 : 1) + 64);
        if (bytes <= site_.hardware.local_bytes - kSpareBytes &&
            terms.capacity(Spread::Whole) <= kLargestTile && columns.capacity(Spread::Whole) <= kLargestTile)
            return tiles;
    }
    return std::nullopt;
}

}  // namespace evokernel::compiler::ascend
