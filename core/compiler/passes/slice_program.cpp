#include <set>

#include "core/base/mapped.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kMostSlices = 4096;
constexpr std::int64_t kShortestRun = 64;  // of a slice's neighbouring elements
constexpr std::int64_t kFewestProductRows = 48;
constexpr std::int64_t kFewestProductColumns = 64;
constexpr double kEvenEnough = 0.85;
constexpr std::int64_t kUsualPercent = 75;  // of the cache
constexpr int kMostProposals = 3;

/// Stages that can run a slice at a time. In a buffer that they write, slice s of `count` owns the addresses
/// whose digit `address / unit % count` is s.
struct Chain {
    std::int64_t count = 0;
    std::map<BufferId, std::int64_t> units;
    std::vector<std::size_t> positions;
    std::vector<Stage> stages;  ///< with the slice as their first axis

    bool concerns(const Stage& stage) const {
        return units.contains(stage.store.buffer) ||
               std::ranges::any_of(stage.buffers_read(), [&](BufferId id) { return units.contains(id); });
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
    return lowest >= 0 && highest < unit && !access.looks_up_along(0) && access.bounds.empty();
}

/// Cuts `count` parts, each `inner` long, out of an axis, and makes them the first axis.
Stage with_slice_axis(Stage stage, std::size_t axis, std::int64_t count, std::int64_t inner) {
    split_axis(stage, axis, inner);
    split_axis(stage, axis, count);
    auto order = axis_range(0, stage.extents.size());
    std::ranges::stable_partition(order, [&](std::size_t other) { return other == axis + 1; });
    arrange_axes(stage, order);
    return stage;
}

/// A product on too thin a slice spends its time packing.
bool keeps_product_wide(const Stage& whole, std::size_t axis, std::int64_t count) {
    const auto product = as_contraction(whole);
    const auto stays_wide = [&](const Axes& side, std::int64_t fewest) {
        return std::ranges::count(side, axis) == 0 ||
               element_count(pick(whole.extents, side)) >= fewest * count;
    };
    return !product || (stays_wide(product->rows, kFewestProductRows) &&
                        stays_wide(product->columns, kFewestProductColumns));
}

bool add_cut(Chain& chain, const Stage& whole, std::size_t axis, std::int64_t inner) {
    if (!keeps_product_wide(whole, axis, chain.count)) return false;
    auto stage = with_slice_axis(whole, axis, chain.count, inner);
    const auto [own, is_new] = chain.units.emplace(stage.store.buffer, stage.store.strides.front().fixed());
    for (const auto& access : stage.accesses()) {
        const auto unit = chain.units.find(access.buffer);
        if (unit == chain.units.end() || stays_in_slice(access, stage.extents, unit->second)) continue;
        if (is_new) chain.units.erase(own);
        return false;
    }
    chain.stages.push_back(std::move(stage));
    return true;
}

/// Adds a stage that touches what the chain has written, if one of its axes follows the chain's cut.
bool follow(Chain& chain, const Stage& stage) {
    if (stage.kind == StageKind::Body) return false;
    const auto accesses = stage.accesses();
    const auto& anchor =
        *std::ranges::find_if(accesses, [&](const Access& a) { return chain.units.contains(a.buffer); });
    const auto unit = chain.units.at(anchor.buffer);
    for (std::size_t axis = 0; axis < stage.kept; ++axis) {
        const auto stride = anchor.strides[axis].fixed();
        if (stride > 0 && unit % stride == 0 && stage.extents[axis] % (unit / stride * chain.count) == 0)
            return add_cut(chain, stage, axis, unit / stride);
    }
    return false;
}

std::vector<BufferId> buffers_touched(const Stage& stage) {
    auto all = stage.buffers_written();
    std::ranges::copy_if(stage.buffers_read(), std::back_inserter(all),
                         [&](BufferId id) { return !stage.writes(id); });
    return all;
}

/// A chain, with the axis of its first stage that it cuts.
struct Cutting {
    Chain chain;
    std::size_t axis = 0;
};

class Slicer {
public:
    Slicer(Program& program, Requests& requests, std::int64_t cache_bytes)
        : program_(program),
          requests_(requests),
          cache_bytes_(cache_bytes),
          touchers_(program.buffers.size()) {
        for (const auto& stage : program.stages) {
            for (const auto id : buffers_touched(stage)) ++touchers_[id];
        }
    }

    std::vector<Stage> sliced(std::span<const Stage> stages, int cores) {
        std::vector<Stage> result;
        while (!stages.empty()) {
            const auto asked = next_request(stages.front());
            const auto cuttings = asked ? cuttings_for(*asked, stages, cores) : std::vector<Cutting>{};
            if (cuttings.empty()) {
                result.push_back(stages.front());
                stages = stages.subspan(1);
                continue;
            }
            const auto& chain = cuttings.front().chain;
            std::vector<Stage> members;
            std::vector<Stage> others;
            for (std::size_t position = 0; position <= chain.positions.back(); ++position)
                (std::ranges::binary_search(chain.positions, position) ? members : others)
                    .push_back(stages[position]);
            std::ranges::move(sliced(others, cores), std::back_inserter(result));
            if (!asked->is_named() && is_one_nest(members, cores)) {
                asked->decline("its chain is one nest already");
            } else {
                grant(*asked, stages.front(), cuttings);
                members = sliced(within_loop(chain), 1);
            }
            std::ranges::move(members, std::back_inserter(result));
            stages = stages.subspan(chain.positions.back() + 1);
        }
        return result;
    }

private:
    /// What has been done to the first stage of a chain. Its axes keep their names when one is used up.
    struct History {
        std::size_t cuts = 0;
        Axes names;
    };

    History& history_of(const Stage& stage) {
        auto& history = histories_[stage.name];
        if (history.names.size() != stage.kept) history.names = axis_range(0, stage.kept);
        return history;
    }

    /// Steps with an axis cut one within another, in their order. Any other is for every depth.
    std::optional<Asked> next_request(const Stage& stage) {
        const auto all = requests_.on("slice", stage.name).each();
        if (all.empty()) return std::nullopt;
        auto with_axes = all;
        std::erase_if(with_axes, [](const Asked& each) { return each.last().arguments.size() != 2; });
        const auto cuts = history_of(stage).cuts;
        if (!with_axes.empty())
            return cuts < with_axes.size() ? std::optional(with_axes[cuts]) : std::nullopt;
        return cuts > 0 && all.back().is_named() ? std::nullopt : std::optional(all.back());
    }

    void grant(const Asked& asked, const Stage& first, const std::vector<Cutting>& cuttings) {
        auto& history = history_of(first);
        const auto length_in = [&](const Cutting& each) {
            return first.extents[each.axis].fixed() / each.chain.count;
        };
        const auto axis_in = [&](const Cutting& each) {
            return fmt::format("i{}", history.names[each.axis]);
        };
        const auto& chosen = cuttings.front();
        asked.grant({axis_in(chosen), std::to_string(length_in(chosen))},
                    mapped(std::span(cuttings).subspan(1), [&](const Cutting& each) {
                        return fmt::format("{} {}", axis_in(each), length_in(each));
                    }));
        ++history.cuts;
        if (length_in(chosen) == 1)
            history.names.erase(history.names.begin() + static_cast<std::ptrdiff_t>(chosen.axis));
    }

    bool is_one_nest(const std::vector<Stage>& stages, int cores) const {
        Requests fusing(read_steps("fuse *"));
        return form_nests(program_, stages, fusing, cores).size() == 1;
    }

    /// The longest chain that begins by cutting an axis of the first stage. It passes over unrelated stages.
    Chain chain_from(std::span<const Stage> stages, std::size_t axis, std::int64_t count) const {
        Chain chain{count};
        if (!add_cut(chain, stages.front(), axis, stages.front().extents[axis].fixed() / count)) return chain;
        std::int64_t touches_to_come = 0;
        for (std::size_t position = 0; position < stages.size(); ++position) {
            const auto& stage = stages[position];
            const auto known = position == 0 ? 0 : chain.units.size();
            if (position > 0 && !chain.concerns(stage)) continue;
            if (position > 0 && !follow(chain, stage)) break;
            chain.positions.push_back(position);
            if (chain.units.size() > known) touches_to_come += touchers_[stage.store.buffer];
            touches_to_come -= std::ranges::count_if(buffers_touched(stage),
                                                     [&](BufferId id) { return chain.units.contains(id); });
            if (touches_to_come == 0) break;
        }
        return chain;
    }

    /// The most that any stage of the chain touches of its buffers, in one slice.
    std::int64_t working_bytes(const Chain& chain) const {
        std::int64_t most = 0;
        for (const auto& stage : chain.stages) {
            std::int64_t bytes = 0;
            for (const auto id : buffers_touched(stage))
                bytes += chain.units.contains(id) ? bytes_in_reach(id) : 0;
            most = std::max(most, bytes / chain.count);
        }
        return most;
    }

    std::int64_t bytes_in_reach(BufferId buffer) const {
        return program_.buffers[buffer].most_bytes() / (shares_.contains(buffer) ? shares_.at(buffer) : 1);
    }

    /// A chain from the weights would leave the image, which it passes over, to go through memory whole.
    bool strands_more(const Chain& chain, std::span<const Stage> stages) const {
        const auto own = bytes_in_reach(stages.front().store.buffer);
        return std::ranges::any_of(axis_range(0, chain.positions.back()), [&](std::size_t position) {
            return !std::ranges::binary_search(chain.positions, position) &&
                   bytes_in_reach(stages[position].store.buffer) > 2 * own;
        });
    }

    std::vector<Cutting> cuttings_for(const Asked& asked, std::span<const Stage> stages, int cores) {
        const auto& step = asked.last();
        const auto& first = stages.front();
        const auto cache_bytes = cache_bytes_ * step.percent(0).value_or(kUsualPercent) / 100;
        if (step.arguments.size() < 2) {
            // Threads gain from a chain that fits the cache already, since they need not meet after each
            // stage.
            const bool is_small =
                bytes_in_reach(first.store.buffer) < (cores > 1 ? cache_bytes / 4 : cache_bytes);
            if (!is_small || asked.is_named()) {
                asked.decline("no equal slices of it can be followed by a later stage");
                return best_cuttings(stages, cache_bytes, cores);
            }
            asked.decline("it fits the cache already");
            return {};
        }
        const auto& names = history_of(first).names;
        const auto axis = static_cast<std::size_t>(
            std::ranges::find(names, step.arguments[0],
                              [](std::size_t each) { return fmt::format("i{}", each); }) -
            names.begin());
        const auto length = *step.number(1);
        if (axis == names.size()) {
            asked.decline(fmt::format("its results have no axis {}", step.arguments[0]));
        } else if (const auto extent = first.extents[axis].fixed();
                   extent % length != 0 || extent == length) {
            asked.decline(fmt::format("{} is not a proper factor of the axis's {}", length, extent));
        } else if (auto chain = chain_from(stages, axis, extent / length); chain.stages.size() > 1) {
            return {{std::move(chain), axis}};
        } else {
            asked.decline(
                fmt::format("no later stage can follow such slices; a product needs {} rows and {} columns",
                            kFewestProductRows, kFewestProductColumns));
        }
        return {};
    }

    /// The longest chains first. Among those, the ones with the fewest slices that fit the cache, or else the
    /// most.
    std::vector<Cutting> best_cuttings(std::span<const Stage> stages, std::int64_t cache_bytes,
                                       int cores) const {
        const auto& first = stages.front();
        std::multimap<std::tuple<std::size_t, bool, std::int64_t>, Cutting, std::greater<>> ranked;
        for (std::size_t axis = 0; axis < first.kept; ++axis) {
            const auto extent = first.extents[axis].fixed();
            const auto span = extent * first.store.strides[axis].fixed();
            int fitting = 0;
            for (std::int64_t count = 2; count <= std::min({extent, kMostSlices, span / kShortestRun});
                 ++count) {
                const auto evenness =
                    static_cast<double>(count) / static_cast<double>(round_up(count, cores));
                if (extent % count != 0 || evenness < kEvenEnough) continue;
                auto chain = chain_from(stages, axis, count);
                if (chain.stages.size() < 2 || strands_more(chain, stages)) continue;
                const bool fits = working_bytes(chain) <= cache_bytes;
                const std::tuple rank(chain.stages.size(), fits, fits ? -count : count);
                ranked.emplace(rank, Cutting{std::move(chain), axis});
                if (fits && ++fitting == kMostProposals) break;
            }
        }
        std::vector<Cutting> best;
        for (auto& [rank, cutting] : ranked) {
            if (std::ssize(best) < kMostProposals) best.push_back(std::move(cutting));
        }
        return best;
    }

    /// The chain's stages for one slice, whose index is a new symbol.
    std::vector<Stage> within_loop(Chain chain) {
        const Symbol slice{fmt::format("slice{}", loops_++), 0, chain.count - 1};
        std::map<BufferId, int> touches;
        for (const auto& stage : chain.stages) {
            for (const auto id : buffers_touched(stage)) ++touches[id];
        }
        std::set<BufferId> own;
        for (const auto& [id, unit] : chain.units) {
            auto& buffer = program_.buffers[id];

            const auto depth = chain.stages.front().slices.size();
            if (buffer.storage == Storage::Temporary && buffer.slice_depth == depth &&
                buffer.elements % (unit * chain.count) == 0 && touches[id] == touchers_[id]) {
                own.insert(id);
                buffer.elements = buffer.elements / chain.count;
                buffer.slice_depth = depth + 1;
                buffer.value.reset();
            } else {
                shares_.emplace(id, 1).first->second *= chain.count;
            }
        }
        for (auto& stage : chain.stages) {
            stage.change_accesses([&](Access& access) {
                if (own.contains(access.buffer)) {
                    remove_digit(access, chain.units.at(access.buffer), chain.count);
                } else {
                    access.offset += Size(slice) * access.strides.front();
                }
            });
            stage.extents.front() = 1;
            stage.slices.push_back(slice);
            simplify_axes(stage);
        }
        return chain.stages;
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

    Program& program_;  ///< its stages stay as they were until the end
    Requests& requests_;
    std::int64_t cache_bytes_;
    std::vector<int> touchers_;  ///< how many stages touch each buffer
    std::map<std::string, History> histories_;
    std::map<BufferId, std::int64_t> shares_;  ///< into how many slices a buffer that stays whole is cut
    int loops_ = 0;
};

}  // namespace

void slice_program(Program& program, Requests& requests, std::int64_t cache_bytes, int cores) {
    if (!requests.has("slice")) return;
    if (!program.sizes.empty()) {
        for (const auto& stage : program.stages)
            requests.on("slice", stage.name).decline("equal slices need sizes that do not vary");
        return;
    }
    program.count_writers();
    // Slicing reorders stages, and none may pass one that writes a changed buffer. What is prepared runs
    // apart.
    const auto is_barrier = [&](const Stage& stage) {
        const auto& buffer = program.buffers[stage.store.buffer];
        return buffer.overwrites || buffer.storage == Storage::Prepared;
    };
    Slicer slicer(program, requests, cache_bytes);
    std::vector<Stage> stages;
    for (auto first = program.stages.begin(); first != program.stages.end();) {
        const auto end = std::find_if(first, program.stages.end(), is_barrier);
        std::ranges::move(slicer.sliced({first, end}, cores), std::back_inserter(stages));
        first = end;
        if (first != program.stages.end()) stages.push_back(*first++);
    }
    program.stages = std::move(stages);
}

}  // namespace evokernel::compiler
