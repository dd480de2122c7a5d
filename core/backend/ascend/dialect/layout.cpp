#include "core/backend/ascend/dialect/layout.h"

#include "core/base/text.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::int64_t kBlockBytes = 32;
constexpr std::int64_t kRepeatElements = 64;
constexpr std::int64_t kLargestTable = 8192;

bool varies(const Access& access, std::optional<std::size_t> axis) {
    return axis && access.varies_along(*axis);
}
bool looks_up(const Access& access, std::optional<std::size_t> axis) {
    return axis && access.looks_up_along(*axis);
}

/// Gather and Brcb take only these.
bool is_movable(DType type) { return element_bytes(type) == 2 || element_bytes(type) == 4; }

bool is_table(const Access& access, const Footprint& footprint) {
    const auto& lookup = access.lookups.front();
    return access.lookups.size() == 1 && lookup.pitch == 1 && lookup.extent.is_fixed() &&
           lookup.extent <= kLargestTable && footprint.type == DType::Float32 && footprint.step == 0 &&
           footprint.spread != Spread::Column;
}

Route strided_route(const Footprint& footprint) {
    const auto& step = footprint.step;
    if (step == 1) return Route::Lines;
    if (footprint.spread == Spread::Whole && footprint.stride == 1 && step > 0) return Route::Turned;
    if (!is_movable(footprint.type)) return Route::Scalar;
    if (step.is_fixed() && step.magnitude() * element_bytes(footprint.type) <= kBlockBytes)
        return Route::Spaced;
    return step > 0 ? Route::Singly : Route::Scalar;
}

}  // namespace

std::int64_t Footprint::staged_bytes() const {
    switch (route) {
        case Route::Lines:
        case Route::Listed:
        case Route::Turned: return element_bytes(type);
        case Route::Spaced: return element_bytes(type) * step.magnitude().fixed();
        case Route::Singly: return kBlockBytes;
        default: return 0;
    }
}

std::int64_t TileSize::capacity(Spread spread) const {
    if (spread == Spread::Number) return 1;
    if (spread != Spread::Whole) return round_up(spread == Spread::Line ? pitch : lines, kRepeatElements);
    // Tiles that lie an odd number of repeats apart are read from different banks.
    return (divide_up(lines * pitch, kRepeatElements) | 1) * kRepeatElements;
}

std::string_view capacity_name(Spread spread) {
    constexpr std::array<std::string_view, 5> kNames{"1", "kColumn", "kLine", "kTile", "kLines"};
    return kNames.at(static_cast<std::size_t>(spread));
}

Room& Room::operator+=(const Room& other) {
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] += other.bytes[i];
    return *this;
}

std::int64_t Room::at(const TileSize& size) const {
    auto total = bytes.back() * size.lines;
    for (std::size_t i = 0; i + 1 < bytes.size(); ++i)
        total += bytes[i] * size.capacity(static_cast<Spread>(i));
    return total;
}

std::string Room::text() const {
    std::vector<std::string> terms;
    for (auto i = bytes.size(); i-- > 0;) {
        if (bytes[i] != 0)
            terms.push_back(i == 0 ? std::to_string(bytes[i])
                                   : fmt::format("{} * {}", bytes[i], capacity_name(static_cast<Spread>(i))));
    }
    return terms.empty() ? "0" : join(terms, " + ");
}

Layout Layout::of(const Site& site, const Tiling& tiling) {
    const auto row = [](std::optional<std::size_t> axis) { return axis == kTerms ? std::nullopt : axis; };
    const auto walk = tiling.lanes == kTerms   ? Walk::Along
                      : tiling.lines == kTerms ? Walk::Down
                                               : Walk::Across;
    return {site.plan, site.nest, walk, row(tiling.lines), row(tiling.lanes), tiling.keep != Wish::No};
}

std::optional<std::size_t> Layout::last_own(const Stage& stage) const {
    return nest.has_own_axes(stage) ? std::optional(stage.extents.size() - 1) : std::nullopt;
}

Footprint Layout::footprint(const Stage& stage, const Access& access, Spread spread) const {
    const auto stride = [&](std::optional<std::size_t> axis) { return axis ? access.strides[*axis] : 0; };
    return {spread, Route::Number, plan.buffers[access.buffer].dtype,
            spread == Spread::Whole ? stride(line_axis(stage)) : 0,
            stride(spread == Spread::Column ? line_axis(stage) : lane_axis(stage))};
}

Footprint Layout::load(const Stage& stage, const Access& access) const {
    const auto line = line_axis(stage);
    const auto lane = lane_axis(stage);
    const auto of_lanes =
        spread_of(stage) == Spread::Whole && line_count(stage) == 1 ? Spread::Whole : Spread::Line;
    auto result = footprint(stage, access,
                            (varies(access, line) ? Spread::Column : Spread::Number) |
                                (varies(access, lane) ? of_lanes : Spread::Number));
    if (result.spread == Spread::Number) return result;
    if (!access.bounds.empty()) {
        result.route = Route::Scalar;
    } else if (access.counts()) {
        result.route = access.lookups.empty() ? Route::Counted : Route::Scalar;
    } else if (looks_up(access, lane)) {
        result.route = is_table(access, result) ? Route::Table : Route::Scalar;
    } else if (looks_up(access, line)) {
        result.route = result.spread == Spread::Whole && result.step == 1 ? Route::Listed : Route::Scalar;
    } else {
        result.route = strided_route(result);
    }
    return result;
}

Footprint Layout::store(const Stage& stage) const {
    auto result = footprint(stage, stage.store, stage.reduces() ? row_spread() : spread_of(stage));
    if ((result.spread == Spread::Column ? line_count(stage) : lane_count(stage)) == 1) result.step = 1;
    result.route = strided_route(result);
    if (result.route == Route::Spaced) result.route = result.step > 0 ? Route::Singly : Route::Scalar;
    if (!stage.store.lookups.empty())
        result.route =
            result.step == 1 && !looks_up(stage.store, lane_axis(stage)) ? Route::Listed : Route::Scalar;
    return result;
}

bool Layout::is_held(const Access& load) const {
    const auto* writer = nest.writer_of(load.buffer);
    return load.lookups.empty() && writer != nullptr && (nest.gives_row_value(*writer) || keeps(*writer));
}

bool Layout::is_stored(const Stage& stage) const {
    return plan.escapes(nest, stage.store.buffer) || !is_held(stage.store);
}

}  // namespace evokernel::compiler::ascend
