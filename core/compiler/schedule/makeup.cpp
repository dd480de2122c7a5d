#include "core/compiler/schedule/makeup.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler {
namespace {

/// Waiting for all cores takes about this share of the time that starting them does.
constexpr double kJoinedShareOfLaunch = 0.25;
// These need be right only within a small factor.
constexpr double kTranscendentalCost = 8;
constexpr double kLaunchCycles = 3000;
constexpr double kBytesInCycle = 12;
constexpr double kSingleElementCost = 5;  // where a copy engine is the usual way
constexpr double kRowEndCycles = 12;      // for a partial vector, and a sum across its lanes
constexpr double kProductLead = 4;  // over plain vector code, which must load both operands for each term

double amount(const Size& size) { return static_cast<double>(std::max<std::int64_t>(size.largest(), 1)); }

/// The share of `places` that is in use, when they take `count` things in turns.
double filled_share(double count, double places) { return count / (std::ceil(count / places) * places); }

double slices_round(const Stage& stage) {
    std::int64_t count = 1;
    for (const auto& slice : stage.slices) count *= slice.most / slice.unit + 1;
    return static_cast<double>(count);
}

double iterations_in_all(const Nest& nest, const Stage& stage) {
    const bool is_in_pieces = nest.stream && stage.is_streamed;
    return amount(stage.iterations()) * slices_round(stage) *
           (is_in_pieces ? std::ceil(amount(nest.stream->extent) / amount(Size(nest.stream->piece))) : 1);
}

/// At the most. A look-up may take only a little of its buffer.
double elements_touched(const Nest& nest, BufferId buffer) {
    double count = 0;
    for (const auto& stage : nest.stages) {
        if (!stage.touches(buffer)) continue;
        const auto accesses = std::ranges::count(stage.accesses(), buffer, &Access::buffer);
        count += iterations_in_all(nest, stage) * static_cast<double>(std::max<std::ptrdiff_t>(accesses, 1));
    }
    return count;
}

double cost_of_iteration(const Stage& stage) {
    double cost = 1;
    for (const auto& instruction : linearise(stage.value))
        cost += instruction.op == Op::Constant      ? 0
                : instruction.op >= Op::Exponential ? kTranscendentalCost
                                                    : 1;
    return cost;
}

/// Of one iteration, on one core.
double rough_cycles(const Nest& nest, const Stage& stage, const Tiling& tiling, double lanes) {
    const double cost = cost_of_iteration(stage);
    if (tiling.product) {
        const double columns =
            amount(element_count(pick(nest.stages.front().extents, tiling.product->columns)));
        return cost / lanes / (stage.reduces() ? kProductLead * filled_share(columns, lanes) : 1);
    }
    if (!tiling.is_vectorised || stage.extents.empty()) return cost;
    const auto axis = std::min(tiling.lanes.value_or(kTerms), stage.extents.size() - 1);
    const auto scattered = std::ranges::count_if(stage.accesses(), [&](const Access& access) {
        return access.strides[axis].magnitude().largest() > 1 || access.looks_up_along(axis) ||
               access.is_bounded_along(axis);
    });
    const double length = amount(stage.extents[axis]);
    return cost / lanes / filled_share(length, lanes) + (axis >= stage.kept ? kRowEndCycles / length : 0) +
           static_cast<double>(scattered) / (tiling.transposes ? 4 : 1);
}

void add_amounts(const Site& site, const Tiling& tiling, const Traits& traits, Makeup& makeup) {
    const auto& [plan, nest, hardware] = site;
    auto& amounts = makeup.amounts;
    double cycles = 0;
    for (const auto& stage : nest.stages) {
        const double iterations = iterations_in_all(nest, stage);
        amounts["arithmetic"] += iterations * cost_of_iteration(stage);
        cycles += iterations * rough_cycles(nest, stage, tiling, hardware.vector_lanes);
    }
    if (traits.copies_tiles && tiling.form == Tiling::Form::Elements) cycles *= kSingleElementCost;
    auto buffers = nest.buffers_read();
    buffers.merge(nest.buffers_written());
    for (const auto id : buffers) {
        const auto& buffer = plan.buffers[id];
        if (buffer.slice_depth > 0 || (nest.writer_of(id) != nullptr && !plan.escapes(nest, id))) continue;
        const double bytes =
            std::min(static_cast<double>(buffer.most_bytes()),
                     elements_touched(nest, id) * static_cast<double>(element_bytes(buffer.dtype)));
        amounts["traffic"] += bytes;
        // The cores' own caches may catch what passes between nests.
        cycles += bytes / kBytesInCycle / (buffer.storage == Storage::Temporary ? 3 : 1);
    }
    double tiles = 1;
    for (const auto& loop : loops_of(plan, nest, tiling).shared)
        tiles *= std::ceil(amount(loop.extent) / static_cast<double>(loop.step));
    const double slices = slices_round(nest.stages.front());
    const double cores = tiling.bind == Wish::No ? 1 : hardware.cores;
    const double busiest = cycles / cores / filled_share(slices > 1 ? slices : tiles, cores);
    // A device launches every nest, and a processor only wakes its threads for some.
    const bool is_launched = !nest.joins && (!traits.works_from_cache || (cores > 1 && slices == 1));
    amounts["launches"] += nest.joins ? kJoinedShareOfLaunch : 1;
    amounts["tiles"] += tiles * slices;
    amounts["work on one core"] += cycles;
    amounts[std::string(kRoughTime)] += makeup.rough_times[nest.name()] =
        (tiling.cycles > 0 ? tiling.cycles : busiest) + (is_launched ? kLaunchCycles : 0);
}

std::string kind_of(const Stage& stage, std::string_view op) {
    if (const auto product = as_contraction(stage)) {
        if (!contains(op, "conv")) return "product";
        return product->rows.empty() || product->columns.empty() ? "depthwise convolution" : "convolution";
    }
    if (stage.kind == StageKind::Scan) return "scan";
    if (stage.reduces()) return contains(op, "pool") ? "pooling" : "reduction";
    return std::ranges::all_of(stage.accesses(), &Access::is_plain) ? "map" : "look-up";
}

void add_traits(const Stage& main, const Hardware& hardware, std::vector<std::string>& traits) {
    const auto note = [&](bool holds, const char* trait) {
        if (holds) traits.emplace_back(trait);
    };
    const double terms = amount(main.terms());
    if (const auto product = as_contraction(main)) {
        const double side = std::min(amount(element_count(pick(main.extents, product->rows))),
                                     amount(element_count(pick(main.extents, product->columns))));
        note(true, side < 16 ? "very narrow" : side < 64 ? "narrow" : "wide");
        note(true, terms < 48 ? "shallow" : terms < 256 ? "fairly deep" : "deep");
    } else if (main.reduces()) {
        note(main.accesses().front().strides.back().magnitude().largest() > 1, "across rows");
        note(true, terms < 64 ? "short rows" : terms < 4096 ? "middling rows" : "long rows");
        note(amount(main.results()) < 2 * hardware.cores, "few results");
    }
}

}  // namespace

Makeup makeup_of(const Scheduled& scheduled, const PlannedPart& part, const Setting& setting) {
    Makeup makeup;
    Stage all;
    for (const auto position : part.nests) {
        const auto& nest = scheduled.plan.nests[position];
        for (const auto& stage : nest.stages) all.take_operators_of(stage);
        if (!nest.is_body())
            add_amounts({scheduled.plan, nest, setting.hardware}, scheduled.tilings[position],
                        setting.dialect.traits, makeup);
    }
    makeup.operators = std::move(all.operators);
    std::ranges::sort(makeup.operators);
    return makeup;
}

Work work_of(const Program& plain, const std::vector<std::size_t>& operators) {
    const auto is_own = [&](const Stage& stage) {
        return operators.empty() || std::ranges::binary_search(operators, stage.operators.back());
    };
    Work work;
    std::map<BufferId, double> touched;  // the most elements that any stage takes of each
    for (const auto& stage : plain.stages) {
        if (!is_own(stage)) continue;
        const double iterations = amount(stage.iterations());
        if (as_contraction(stage))
            work.product_flops += 2 * iterations;
        else
            work.other_flops += iterations;
        for (const auto& access : stage.accesses())
            touched[access.buffer] = std::max(touched[access.buffer], iterations);
    }
    for (const auto& [id, elements] : touched) {
        const auto& buffer = plain.buffers[id];
        const auto is_outside = [&, id = id](const Stage& stage) {
            return !is_own(stage) && stage.touches(id);
        };
        if (buffer.storage != Storage::Temporary || std::ranges::any_of(plain.stages, is_outside))
            work.bytes += std::min(elements, amount(buffer.elements)) *
                          static_cast<double>(element_bytes(buffer.dtype));
    }
    return work;
}

Situation situation_of(const Program& plain, const std::vector<std::size_t>& operators,
                       const Hardware& hardware) {
    std::vector<const Stage*> stages;
    for (const auto& stage : plain.stages) {
        if (operators.empty() || std::ranges::binary_search(operators, stage.operators.back()))
            stages.push_back(&stage);
    }
    Situation situation{.hardware = hardware.name};
    if (stages.empty()) return situation;
    const auto is_product = [](const Stage* stage) { return as_contraction(*stage).has_value(); };
    const auto& main = *std::ranges::max(stages, {}, [&](const Stage* stage) {
        return std::tuple(is_product(stage), !stage->is_map(), stage->iterations().largest());
    });
    const auto& op = plain.operators[main.operators.back()].op;
    situation.kind = kind_of(main, op);
    add_traits(main, hardware, situation.traits);

    std::set<std::string> others;
    double elements = 0;
    for (const auto* stage : stages) {
        const auto kind = kind_of(*stage, plain.operators[stage->operators.back()].op);
        if (stage != &main && !stage->is_map()) others.insert("with another " + kind);
        if (cost_of_iteration(*stage) > 2 * kTranscendentalCost) others.insert("costly terms");
        elements += amount(stage->iterations()) / (is_product(stage) ? 8 * kProductLead : 1);
    }
    situation.traits.insert(situation.traits.end(), others.begin(), others.end());
    situation.size = elements < 2e5     ? "tiny"
                     : elements < 1.5e6 ? "small"
                     : elements < 1e7   ? "middling"
                                        : "large";

    auto form = fmt::format("{} {} {}", op, main.kept, join(mapped(main.extents, &Size::text), " "));
    for (const auto& access : main.accesses())
        form += fmt::format(";{} {}", name_of(plain.buffers[access.buffer].dtype),
                            join(mapped(access.strides, &Size::text), " "));
    situation.work = content_hash({form, join(situation.traits, ",")}).substr(0, 12);
    return situation;
}

}  // namespace evokernel::compiler
