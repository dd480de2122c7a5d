#include <set>

#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kMostSlices = 4096;
constexpr std::int64_t kShortestRun = 64;  // of a slice's neighbouring elements
constexpr std::int64_t kFewestProductRows = 48;
constexpr std::int64_t kFewestProductColumns = 64;
constexpr double kEvenEnough = 0.85;

/// Steps that can run a slice at a time. In a buffer that they write, slice s of `count` owns the addresses
/// whose digit `address / unit % count` is s.
struct Chain {
    std::int64_t count = 0;
    std::map<BufferId, std::int64_t> units;
    std::vector<std::size_t> positions;
    std::vector<Step> steps;  ///< with the slice as their first axis

    bool concerns(const Step& step) const {
        return std::ranges::any_of(units, [&](const auto& entry) { return step.touches(entry.first); });
    }
};

/// Whether an access, whose first axis is the slice, reaches only what that slice owns.
bool stays_in_slice(const Access& access, const Extents& extents, std::int64_t unit) {
    if (unit <= 0 || access.strides.front() != unit) return false;
    const auto period = unit * extents.front().fixed();
    auto lowest = access.offset.constant_term() % period;
    auto highest = lowest;
    const auto walk = [&](const Size& stride, const Size& extent) {
        if (stride % period != 0) (stride < 0 ? lowest : highest) += (stride * (extent - 1)).fixed();
    };
    for (std::size_t axis = 1; axis < extents.size(); ++axis) walk(access.strides[axis], extents[axis]);
    for (const auto& lookup : access.lookups) walk(lookup.pitch, lookup.extent);
    return lowest >= 0 && highest < unit && !access.looks_up_along(0);
}

/// Cuts `count` parts, each `inner` long, out of an axis, and makes them the first axis.
Step with_slice_axis(Step step, std::size_t axis, std::int64_t count, std::int64_t inner) {
    split_axis(step, axis, inner);
    split_axis(step, axis, count);
    auto order = axis_range(0, step.extents.size());
    std::ranges::stable_partition(order, [&](std::size_t other) { return other == axis + 1; });
    arrange_axes(step, order);
    return step;
}

/// A product on too thin a slice spends its time packing.
bool keeps_product_wide(const Step& whole, std::size_t axis, std::int64_t count) {
    const auto product = as_contraction(whole);
    const auto stays_wide = [&](const Axes& side, std::int64_t fewest) {
        return std::ranges::count(side, axis) == 0 ||
               element_count(pick(whole.extents, side)) >= fewest * count;
    };
    return !product || (stays_wide(product->rows, kFewestProductRows) &&
                        stays_wide(product->columns, kFewestProductColumns));
}

bool add_cut(Chain& chain, const Step& whole, std::size_t axis, std::int64_t inner) {
    if (!keeps_product_wide(whole, axis, chain.count)) return false;
    auto step = with_slice_axis(whole, axis, chain.count, inner);
    auto units = chain.units;
    units.emplace(step.store.buffer, step.store.strides.front().fixed());
    for (const auto& access : step.accesses()) {
        const auto unit = units.find(access.buffer);
        if (unit != units.end() && !stays_in_slice(access, step.extents, unit->second)) return false;
    }
    chain.units = std::move(units);
    chain.steps.push_back(std::move(step));
    return true;
}

/// Adds a step that touches what the chain has written, if one of its axes follows the chain's cut.
bool follow(Chain& chain, const Step& step) {
    const auto accesses = step.accesses();
    const auto& anchor =
        *std::ranges::find_if(accesses, [&](const Access& a) { return chain.units.contains(a.buffer); });
    const auto unit = chain.units.at(anchor.buffer);
    for (std::size_t axis = 0; axis < step.kept; ++axis) {
        const auto stride = anchor.strides[axis].fixed();
        if (stride > 0 && unit % stride == 0 && step.extents[axis] % (unit / stride * chain.count) == 0)
            return add_cut(chain, step, axis, unit / stride);
    }
    return false;
}

/// The longest chain that begins by cutting an axis of the first step. It passes over unrelated steps.
Chain chain_from(std::span<const Step> steps, std::size_t axis, std::int64_t count) {
    Chain chain{count};
    if (!add_cut(chain, steps.front(), axis, steps.front().extents[axis].fixed() / count)) return chain;
    chain.positions.push_back(0);
    for (std::size_t position = 1; position < steps.size(); ++position) {
        if (!chain.concerns(steps[position])) continue;
        if (!follow(chain, steps[position])) break;
        chain.positions.push_back(position);
    }
    return chain;
}

class Slicer {
public:
    Slicer(Program& program, std::int64_t cache_bytes) : program_(program), cache_bytes_(cache_bytes) {}

    std::vector<Step> sliced(std::span<const Step> steps, int cores) {
        std::vector<Step> result;
        while (!steps.empty()) {
            const auto chain = best_chain(steps, cores);
            if (!chain) {
                result.push_back(steps.front());
                steps = steps.subspan(1);
                continue;
            }
            std::vector<Step> members;
            std::vector<Step> others;
            for (std::size_t position = 0; position <= chain->positions.back(); ++position)
                (std::ranges::binary_search(chain->positions, position) ? members : others)
                    .push_back(steps[position]);
            std::ranges::move(sliced(others, cores), std::back_inserter(result));
            const bool is_one_nest = form_nests(program_, members, true, cores).size() == 1;
            std::ranges::move(is_one_nest ? members : sliced(within_loop(*chain), 1),
                              std::back_inserter(result));
            steps = steps.subspan(chain->positions.back() + 1);
        }
        return result;
    }

private:
    /// The most that any step of the chain touches of its buffers, in one slice.
    std::int64_t working_bytes(const Chain& chain) const {
        std::int64_t most = 0;
        for (const auto& step : chain.steps) {
            std::int64_t bytes = 0;
            for (const auto& [buffer, unit] : chain.units)
                bytes += step.touches(buffer) ? bytes_in_reach(buffer) : 0;
            most = std::max(most, bytes / chain.count);
        }
        return most;
    }

    std::int64_t bytes_in_reach(BufferId buffer) const {
        return program_.buffers[buffer].most_bytes() / (shares_.contains(buffer) ? shares_.at(buffer) : 1);
    }

    /// A chain from the weights would leave the image, which it passes over, to go through memory whole.
    bool strands_more(const Chain& chain, std::span<const Step> steps) const {
        const auto own = bytes_in_reach(steps.front().store.buffer);
        return std::ranges::any_of(axis_range(0, chain.positions.back()), [&](std::size_t position) {
            return !std::ranges::binary_search(chain.positions, position) &&
                   bytes_in_reach(steps[position].store.buffer) > 2 * own;
        });
    }

    /// The longest chain. Among those, the one with the fewest slices that fit the cache, or else the most.
    std::optional<Chain> best_chain(std::span<const Step> steps, int cores) const {
        const auto& first = steps.front();
        // Threads gain from a chain that fits the cache already, since they need not meet after each step.
        if (bytes_in_reach(first.store.buffer) < (cores > 1 ? cache_bytes_ / 4 : cache_bytes_))
            return std::nullopt;
        const auto rank = [&](const Chain& chain) {
            const bool fits = working_bytes(chain) <= cache_bytes_;
            return std::tuple(chain.steps.size(), fits, fits ? -chain.count : chain.count);
        };
        std::optional<Chain> best;
        for (std::size_t axis = 0; axis < first.kept; ++axis) {
            const auto extent = first.extents[axis].fixed();
            const auto span = extent * first.store.strides[axis].fixed();
            for (std::int64_t count = 2; count <= std::min({extent, kMostSlices, span / kShortestRun});
                 ++count) {
                const auto evenness =
                    static_cast<double>(count) / static_cast<double>(round_up(count, cores));
                if (extent % count != 0 || evenness < kEvenEnough) continue;
                auto chain = chain_from(steps, axis, count);
                if (chain.steps.size() > 1 && !strands_more(chain, steps) &&
                    (!best || rank(chain) > rank(*best)))
                    best = std::move(chain);
            }
        }
        return best;
    }

    /// The chain's steps for one slice, whose index is a new symbol.
    std::vector<Step> within_loop(Chain chain) {
        const Symbol slice{fmt::format("slice{}", loops_++), 0, chain.count - 1};
        std::set<BufferId> own;
        for (const auto& [id, unit] : chain.units) {
            auto& buffer = program_.buffers[id];
            const auto touches = [&](const Step& step) { return step.touches(id); };
            const auto depth = chain.steps.front().slices.size();
            if (buffer.storage == Storage::Temporary && buffer.slice_depth == depth &&
                buffer.elements % (unit * chain.count) == 0 &&
                std::ranges::count_if(chain.steps, touches) ==
                    std::ranges::count_if(program_.steps, touches)) {
                own.insert(id);
                buffer.elements = buffer.elements / chain.count;
                buffer.slice_depth = depth + 1;
            } else {
                shares_.emplace(id, 1).first->second *= chain.count;
            }
        }
        for (auto& step : chain.steps) {
            step.change_accesses([&](Access& access) {
                if (own.contains(access.buffer)) {
                    remove_digit(access, chain.units.at(access.buffer), chain.count);
                } else {
                    access.offset += Size(slice) * access.strides.front();
                }
            });
            step.extents.front() = 1;
            step.slices.push_back(slice);
            simplify_axes(step);
        }
        return chain.steps;
    }

    static void remove_digit(Access& access, std::int64_t unit, std::int64_t count) {
        const auto period = unit * count;
        const auto closed_up = [&](const Size& distance) {
            return distance / period * unit + distance % period;
        };
        access.offset = closed_up(access.offset);
        for (auto& stride : access.strides) stride = closed_up(stride);
        for (auto& lookup : access.lookups) lookup.pitch = closed_up(lookup.pitch);
    }

    Program& program_;  ///< its steps stay as they were until the end
    std::int64_t cache_bytes_;
    std::map<BufferId, std::int64_t> shares_;  ///< into how many slices a buffer that stays whole is cut
    int loops_ = 0;
};

}  // namespace

void slice_program(Program& program, std::int64_t cache_bytes, int cores) {
    // Equal slices need sizes that are known.
    if (!program.sizes.empty()) return;
    // Slicing reorders steps, and none may pass one that writes a changed buffer.
    const auto is_barrier = [&](const Step& step) {
        return program.buffers[step.store.buffer].overwrites.has_value();
    };
    Slicer slicer(program, cache_bytes);
    std::vector<Step> steps;
    for (auto first = program.steps.begin(); first != program.steps.end();) {
        const auto end = std::find_if(first, program.steps.end(), is_barrier);
        std::ranges::move(slicer.sliced({first, end}, cores), std::back_inserter(steps));
        first = end;
        if (first != program.steps.end()) steps.push_back(*first++);
    }
    program.steps = std::move(steps);
}

}  // namespace evokernel::compiler
