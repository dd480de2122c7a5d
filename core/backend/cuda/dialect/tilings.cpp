#include "core/backend/cuda/dialect/tilings.h"

#include <bit>

#include "core/backend/cuda/dialect/product_tilings.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::int64_t kUsualBlock = 256;
constexpr std::int64_t kMostUnrolled = 8;
constexpr std::int64_t kMostKept = 32;  // elements of a row, in a thread's registers
constexpr std::size_t kMostKeptRows = 2;
constexpr std::int64_t kLargestBlock = 1024;
constexpr std::int64_t kLongestSerialRow = 4096;
constexpr std::int64_t kShortestSharedRow = 16;
constexpr std::int64_t kFewestTermsAcross = 8;

// With fewer rows or columns, most of a tile would be wasted.
constexpr std::int64_t kNarrowestProduct = 4;
constexpr std::int64_t kShallowestProduct = 8;

constexpr std::int64_t power_of_two_above(std::int64_t least) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

bool runs_along(const Access& access, std::size_t axis) {
    return !access.counts() && access.bounds.empty() && access.strides[axis] == 1 &&
           !access.looks_up_along(axis);
}

Size longest_row(const Nest& nest) {
    Size longest = 1;
    for (const auto& stage : nest.stages) longest = std::max(longest, nest.own_iterations(stage));
    return longest;
}

/// How many elements are fetched for each that is used, when neighbouring threads lie along `axis`.
std::int64_t fetched(const Stage& stage, const Access& access, std::size_t axis) {
    if (access.looks_up_along(axis)) return kSector;
    const auto stride = access.strides[axis].magnitude().largest();
    return stride == 0 ? 0 : std::clamp(stride, divide_up(kSector, stage.extents[axis].largest()), kSector);
}

bool coalesces_along(const Nest& nest) {
    if (nest.stages.front().kind == StageKind::Scatter || longest_row(nest) < kShortestSharedRow)
        return false;
    if (element_count(nest.rows) < kSector) return true;
    std::int64_t saving = 0;
    for (const auto& stage : nest.stages) {
        if (!nest.has_own_axes(stage)) continue;
        for (const auto& access : stage.accesses()) {
            if (access.counts() || nest.is_row_value(access.buffer)) continue;
            saving +=
                nest.own_iterations(stage).largest() * (fetched(stage, access, nest.rows.size() - 1) -
                                                        fetched(stage, access, stage.extents.size() - 1));
        }
    }
    return saving > 0;
}

/// The lanes that suit every stage.
std::int64_t common_width(const Plan& plan, const Nest& nest, bool along) {
    std::int64_t widest = 1;
    std::int64_t allowed = kSector;
    for (const auto& stage : nest.stages) {
        if (along && !nest.has_own_axes(stage)) continue;
        const auto axis = (along ? stage.extents.size() : nest.rows.size()) - 1;
        auto accesses = stage.accesses();
        std::erase_if(accesses, [&](const Access& access) {
            return nest.is_row_value(access.buffer) && !plan.escapes(nest, access.buffer);
        });
        const auto width = aligned_width(plan, accesses, axis, stage.extents[axis]);
        widest = std::max(widest, width.value_or(1));
        allowed = std::min(allowed, width.value_or(allowed));
        while (!stage.extents[axis].is_multiple_of(allowed)) allowed /= 2;
    }
    return std::min(widest, allowed);
}

/// Lanes would then spread a warp's loads over still more sectors, for each of its terms.
bool has_strided_windows(const Nest& nest) {
    const auto& first = nest.stages.front();
    return first.reduces() && std::ranges::any_of(loads_of(first.value), [&](const Access& load) {
               return !load.counts() && load.strides[nest.rows.size() - 1].magnitude() > 1;
           });
}

std::int64_t team_along(const Site& site, const Tiling& asked, std::int64_t width, std::int64_t threads) {
    const auto& nest = site.nest;
    const auto length = longest_row(nest).largest();
    const auto vectors = length / width;
    const bool has_few_rows = element_count(nest.rows) < 2 * site.hardware.cores;
    const auto each = asked.unroll != 0 ? asked.unroll : 4;
    auto size = std::clamp<std::int64_t>(power_of_two_above(divide_up(vectors, each)),
                                         std::min(power_of_two_above(vectors), kSector / 2),
                                         has_few_rows ? kLargestBlock : threads);
    if (asked.keep != Wish::No && nest.stages.size() > 1 && length <= kLargestBlock * kMostKept)
        size = std::max(size, power_of_two_above(divide_up(length, kMostKept)));
    return size;
}

std::int64_t team_across(const Site& site, std::int64_t width) {
    const auto to_fill =
        site.hardware.cores * kLargestBlock * width / element_count(site.nest.rows).largest();
    const auto most = std::min(to_fill, longest_row(site.nest).largest() / kFewestTermsAcross);
    return std::max<std::int64_t>(power_of_two_above(most + 1) / 2, 1);
}

std::int64_t block_threads(const Tiling& asked) {
    return asked.threads != 0 ? std::clamp(power_of_two_above(asked.threads), kWarp, kLargestBlock)
                              : kUsualBlock;
}

/// A thread, or a team of them, for each row. It suits any nest in float32.
Tiling team_tiling(const Site& site, const Tiling& asked, bool along) {
    const auto& nest = site.nest;
    const auto rows = element_count(nest.rows);
    const auto kind = nest.stages.front().kind;
    const bool is_map = longest_row(nest) == 1;
    Tiling tiling{.form = Tiling::Form::Tiles,
                  .lanes = along ? kTerms : nest.rows.size() - 1,
                  .threads = block_threads(asked)};

    // Across a few long rows, lanes would take work from threads that are already too few.
    const bool has_spare_rows = is_map || rows >= site.hardware.cores * kWarp * 4 || asked.width != 0;
    std::int64_t width = 1;
    if (asked.is_vectorised && kind != StageKind::Scatter && (along || has_spare_rows))
        width = std::min(common_width(site.plan, nest, along),
                         asked.width != 0 ? power_of_two_above(asked.width) : kSector);
    if (!along && asked.width == 0 && has_strided_windows(nest)) width = 1;
    if (is_atomic(nest) && !moves_as_vector(nest.stages.front().store, nest.rows.size() - 1, width))
        width = 1;
    // Even the plain lowering shares a few long rows, or it would seem never to end.
    const bool must_share =
        longest_row(nest) > kLongestSerialRow && rows < site.hardware.cores * kLargestBlock;
    std::int64_t team = 1;
    if ((asked.bind != Wish::No || must_share) && !is_map && (along || kind == StageKind::Plain)) {
        team = asked.sharers != 0 ? power_of_two_above(asked.sharers)
               : along            ? team_along(site, asked, width, tiling.threads)
                                  : team_across(site, width);
        team = std::min(team, along ? kLargestBlock : kLargestBlock / kWarp);
        if (team > 1 || must_share) {
            tiling.bind = Wish::Must;
            tiling.sharers = team;
        }
    }
    tiling.threads = std::max(tiling.threads, along ? team : team * kWarp);
    // A team's scan carries its sum over by itself.
    for (const auto& stage : nest.stages)
        tiling.stages.push_back(
            {!nest.has_own_axes(stage),
             (team == 1 || stage.reduces()) && drifts(stage, stage.terms().largest() / team)});
    // A sum in float64, and a lone thread's scan along its row, take one term at a time.
    if (along ? kind == StageKind::Scan && team == 1
              : std::ranges::any_of(tiling.stages, &Tiling::OfStage::compensates))
        width = 1;

    tiling.is_vectorised = width > 1;
    tiling.width = width > 1 ? width : 0;
    if (is_map) tiling.unroll = std::min(asked.unroll, kMostUnrolled);
    if (along || team > 1) tiling.splits[kTerms] = team * (along ? width : 1);
    tiling.rows_in_block =
        tiling.threads / team * (along ? 1 : width) * std::max<std::int64_t>(tiling.unroll, 1);
    tiling.rows_keep_step = along ? team != 1 && team != kWarp && team != tiling.threads : team * width > 1;
    if (asked.keep != Wish::No && along && team > 1 && !rows_worth_keeping(nest, team).empty())
        tiling.keep = Wish::Must;
    tiling.is_atomic = is_atomic(nest);
    tiling.reasons = {
        {"vectorise", "its accesses are not contiguous and aligned for that"},
        {"bind", "a team is a power of two of threads that share the terms of a row"},
        {"keep",
         "it needs a team along rows that several stages walk, with up to 32 elements for each thread"},
        {"unroll", "where rows have terms, `bind` sets each thread's share"},
        {"split", "its tiles follow from `bind`, `block` and `vectorise`"}};
    return tiling;
}

std::vector<Tiling> forms_of(const Site& site, const Tiling& asked, bool all) {
    const auto& nest = site.nest;
    const auto& first = nest.stages.front();
    if (nest.is_exact()) {
        auto tiling = by_elements(nest, "only float32 has vector code");
        tiling.rows_in_block = tiling.threads = block_threads(asked);
        return {tiling};
    }
    if (nest.is_chain()) return chain_tilings(site, asked);
    if (const auto product = asked.is_tensorised ? tiled_product(nest) : std::nullopt)
        return product_tilings(site, asked, *product);
    if (const auto axis = transposed_axis(first);
        axis && asked.transposes && nest.stages.size() == 1 && !is_atomic(nest)) {
        const auto last = nest.rows.size() - 1;
        return {{.form = Tiling::Form::Tiles,
                 .lines = axis,
                 .lanes = last,
                 .splits = {{*axis, kWarp}, {last, kWarp}},
                 .transposes = true,
                 .stages = {{true}}}};
    }
    const bool has_choice = first.kind != StageKind::Scatter && longest_row(nest) > 1;
    const bool along = has_choice && asked.lanes ? asked.lanes == kTerms : coalesces_along(nest);
    std::vector found{team_tiling(site, asked, along)};
    if (!all) return found;
    if (has_choice) found.push_back(team_tiling(site, asked, !along));
    for (const std::int64_t scale : {1, 4}) {
        auto other = asked;
        other.threads = kUsualBlock / 2 * scale;
        other.sharers = std::max<std::int64_t>(found.front().sharers * scale / 2, 1);
        found.push_back(team_tiling(site, other, along));
    }
    return found;
}

}  // namespace

bool moves_as_vector(const Access& access, std::size_t axis, std::int64_t width) {
    auto moves = access.strides;
    moves[axis] = access.offset;
    for (const auto& lookup : access.lookups) moves.push_back(lookup.pitch);
    return runs_along(access, axis) &&
           std::ranges::all_of(moves, [&](const Size& move) { return move.is_multiple_of(width); });
}

std::optional<std::int64_t> aligned_width(const Plan& plan, const std::vector<Access>& accesses,
                                          std::size_t axis, const Size& extent) {
    auto contiguous = accesses;
    std::erase_if(contiguous, [&](const Access& access) { return !runs_along(access, axis); });
    if (contiguous.empty()) return std::nullopt;
    const bool has_halves = std::ranges::any_of(contiguous, [&](const Access& access) {
        return element_bytes(plan.buffers[access.buffer].dtype) == 2;
    });
    std::int64_t width = has_halves ? 8 : 4;
    const auto fits = [&](const Access& access) { return moves_as_vector(access, axis, width); };
    while (width > 1 && (!extent.is_multiple_of(width) || !std::ranges::all_of(contiguous, fits))) width /= 2;
    return width;
}

std::optional<Access> row_of(const Nest& nest, const Stage& stage, Access access) {
    const auto own = axis_range(nest.rows.size(), stage.extents.size());
    if (own.empty() || !access.is_plain() ||
        pick(access.strides, own) != dense_strides(pick(stage.extents, own)))
        return std::nullopt;
    access.strides.resize(nest.rows.size());
    access.strides.push_back(nest.own_iterations(stage));
    return access;
}

std::vector<Access> rows_worth_keeping(const Nest& nest, std::int64_t team) {
    std::vector<Access> walked;
    std::vector<Access> kept;
    for (const auto& stage : nest.stages) {
        for (const auto& access : stage.accesses()) {
            const auto row = row_of(nest, stage, access);
            if (!row || row->strides.back().upper_bound() > team * kMostKept) continue;
            if (std::ranges::count(walked, *row) == 1 && kept.size() < kMostKeptRows) kept.push_back(*row);
            walked.push_back(*row);
        }
    }
    return kept;
}

std::optional<Contraction> tiled_product(const Nest& nest) {
    const auto& first = nest.stages.front();
    const auto is_wide = [&](const Axes& axes) {
        return element_count(pick(nest.rows, axes)) >= kNarrowestProduct;
    };
    auto product = as_contraction(first);
    return product && is_wide(product->rows) && is_wide(product->columns) &&
                   first.terms() >= kShallowestProduct
               ? product
               : std::nullopt;
}

/// Only after a launch of our own, since the caller's may still be writing the inputs.
bool starts_early(const Site& site, const Tiling& tiling) {
    const auto earlier = std::span(site.plan.nests.data(), &site.nest);
    return tiling.overlaps && std::ranges::any_of(earlier, [&](const Nest& nest) {
               return !site.plan.is_prepared(nest) && !nest.is_body() &&
                      element_count(nest.rows).lower_bound() > 0;
           });
}

std::vector<BufferId> worth_prefetching(const Site& site, const Tiling& tiling) {
    const bool is_early = starts_early(site, tiling);
    std::vector<BufferId> found;
    for (const auto id : site.nest.buffers_read()) {
        const auto& buffer = site.plan.buffers[id];
        const bool is_given = buffer.storage == Storage::Input || buffer.storage == Storage::Prepared;
        const bool waits =
            is_early || (site.nest.reduces() && !site.nest.stream && !site.nest.stages.front().reads(id));
        if (is_given && waits && buffer.elements.is_fixed() &&
            buffer.most_bytes() <= site.hardware.shared_cache_bytes / 10)
            found.push_back(id);
    }
    return found;
}

std::int64_t capability_of(const Hardware& hardware) {
    const auto& architecture = hardware.architecture;
    return std::strtol(architecture.c_str() + architecture.find('_') + 1, nullptr, 10);
}

std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all) {
    const auto takes_powers = [](const Stage& stage) {
        return std::ranges::any_of(linearise(stage.value), [](const Instruction& each) {
            return each.op == Op::Exponential || each.op == Op::Logarithm;
        });
    };
    auto found = forms_of(site, asked, all);
    for (auto& tiling : found) {
        tiling.approximates = asked.approximates && !site.nest.is_exact() &&
                              std::ranges::any_of(site.nest.stages, takes_powers);
        tiling.overlaps = asked.overlaps && capability_of(site.hardware) >= kHopper &&
                          !site.plan.is_prepared(site.nest) && !has_long_blocks(site, tiling) &&
                          std::ranges::count_if(site.plan.nests, [&](const Nest& each) {
                              return !site.plan.is_prepared(each);
                          }) > 1;
        tiling.prefetches = asked.prefetches && !worth_prefetching(site, tiling).empty();
        // A thread's lanes lie along the last axis.
        if (tiling.rows_in_block != 0 && !asked.order.empty() && asked.order.back() + 1 == asked.order.size())
            tiling.order = asked.order;
        tiling.reasons.insert(
            {{"approximate", "it takes no exponential or logarithm in float32"},
             {"reorder", "the last axis must stay last"},
             {"tensorise",
              "its nest does not start with a product of at least 4 rows and columns, and 8 terms"},
             {"prefetch", "it has no small input that it needs only later"},
             {"overlap",
              "it needs compute capability 9.0, another launch in the same call, and short blocks"},
             {"atomic", "it is no scatter that adds float32"}});
    }
    return found;
}

}  // namespace evokernel::compiler::cuda
