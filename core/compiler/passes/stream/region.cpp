#include "core/compiler/passes/stream/region.h"

#include <ranges>

#include "core/compiler/ir/axes.h"
#include "core/compiler/ir/contraction.h"

namespace evokernel::compiler::streaming {
namespace {

bool is_streamable(const Plan& plan, const Nest& nest) {
    return !nest.stream && !nest.is_exact() && nest.stages.front().kind == StageKind::Plain &&
           !plan.is_prepared(nest);
}

bool is_read_outside(const Plan& plan, const Region& region, BufferId buffer,
                     const std::vector<int>& readers) {
    const auto reads = [&](const Member& member) { return member.stage->reads(buffer); };
    return plan.buffers[buffer].storage != Storage::Temporary ||
           std::ranges::count_if(region.members, reads) < readers[buffer];
}

/// The axis of a nest's rows along which the region reads its terms from that nest.
std::optional<std::size_t> row_of_terms(const Region& region, const Nest& nest) {
    for (const auto& member : region.members) {
        for (const auto& load : member.axis ? loads_of(member.stage->value) : std::vector<Access>{}) {
            const auto* writer = nest.writer_of(load.buffer);
            for (std::size_t row = 0; writer != nullptr && row < nest.rows.size(); ++row) {
                if (nest.rows[row] == region.extent &&
                    writer->store.strides[row] == load.strides[*member.axis])
                    return row;
            }
        }
    }
    return std::nullopt;
}

/// Takes in the nest before the region, if its rows are the terms.
bool take_nest_before(const Plan& plan, Region& region, const std::vector<int>& readers, bool is_asked) {
    if (region.first.stage > 0) return false;
    const auto& nest = plan.nests[region.first.nest - 1];
    const auto row = row_of_terms(region, nest);
    if (!row || !is_streamable(plan, nest) || nest.slices() != plan.nests[region.first.nest].slices())
        return false;
    auto larger = region;
    --larger.first.nest;
    for (auto& stage : std::views::reverse(nest.stages))
        larger.members.insert(larger.members.begin(), {larger.first.nest, &stage, row});
    const auto is_wanted = [&](BufferId id) { return is_read_outside(plan, larger, id, readers); };
    if (!is_asked && std::ranges::any_of(nest.buffers_written(), is_wanted)) return false;
    region = std::move(larger);
    return true;
}

bool take_stage_before(const Plan& plan, Region& region, const std::vector<int>& readers, bool is_asked) {
    if (region.first.stage == 0) return false;
    const auto& nest = plan.nests[region.first.nest];
    const auto& stage = nest.stages[region.first.stage - 1];
    const bool has_terms =
        stage.extents.size() == nest.rows.size() + 1 && stage.extents.back() == region.extent;
    if (nest.has_own_axes(stage) && !has_terms) return false;
    if (!is_asked &&
        (!has_terms || !stage.is_map() || is_read_outside(plan, region, stage.store.buffer, readers)))
        return false;
    --region.first.stage;
    region.members.insert(
        region.members.begin(),
        {region.first.nest, &stage, has_terms ? std::optional(nest.rows.size()) : std::nullopt});
    return true;
}

/// The first reduction from `first` on that is no product. Its terms are the stream's.
Place anchor_of(const Plan& plan, Place first, Place last) {
    for (auto place = first; place <= last;) {
        const auto& stages = plan.nests[place.nest].stages;
        if (stages[place.stage].reduces() && !as_contraction(stages[place.stage])) return place;
        place =
            place.stage + 1 < stages.size() ? Place{place.nest, place.stage + 1} : Place{place.nest + 1, 0};
    }
    throw Obstacle{"it names no reduction but a product"};
}

}  // namespace

const Member* Region::writer_of(BufferId buffer) const {
    const auto found =
        std::ranges::find(members, buffer, [](const Member& each) { return each.stage->store.buffer; });
    return found == members.end() ? nullptr : &*found;
}

Region region_of(const Plan& plan, Place first, Place last, const std::vector<int>& readers,
                 std::size_t earliest) {
    const auto anchor = anchor_of(plan, first, last);
    Region region{anchor, last, plan.nests[anchor.nest].stages[anchor.stage].extents.back()};
    for (auto position = anchor.nest; position <= last.nest; ++position) {
        const auto& nest = plan.nests[position];
        if (!is_streamable(plan, nest) || nest.slices() != plan.nests[anchor.nest].slices())
            throw Obstacle{fmt::format(
                "`{}` is streamed or prepared already, in other slices, or no plain stage in float32",
                nest.name())};
        const auto end = position == last.nest ? last.stage + 1 : nest.stages.size();
        for (auto at = position == anchor.nest ? anchor.stage : 0; at < end; ++at) {
            const auto& stage = nest.stages[at];
            const bool has_terms = nest.has_own_axes(stage);
            if (has_terms &&
                (stage.extents.size() > nest.rows.size() + 1 || stage.extents.back() != region.extent))
                throw Obstacle{
                    fmt::format("`{}` does not walk one axis of {} terms", stage.name, region.extent)};
            region.members.push_back(
                {position, &stage, has_terms ? std::optional(nest.rows.size()) : std::nullopt});
        }
    }
    for (bool grows = true; grows;) {
        const bool is_asked = first < region.first;
        grows = take_stage_before(plan, region, readers, is_asked) ||
                ((is_asked || region.spans_nests()) && region.first.nest > earliest &&
                 take_nest_before(plan, region, readers, is_asked));
        if (is_asked && !grows)
            throw Obstacle{fmt::format("what comes before `{}` does not compute its terms",
                                       region.members.front().stage->name)};
    }
    for (auto& member : region.members)
        member.is_wanted_later = is_read_outside(plan, region, member.stage->store.buffer, readers);
    return region;
}

Expr seen_from(const Member& reader, const Access& load, const Member& writer, const Expr& value) {
    const Obstacle crosses{fmt::format("`{}` reads more of `{}` than the term in hand. Fusing them may help",
                                       reader.stage->name, writer.stage->name)};
    if (!reader.axis) throw Obstacle(crosses);
    if (reader.nest == writer.nest) {
        auto own = writer.stage->store;
        own.strides.resize(load.strides.size());
        if (load != own) throw Obstacle(crosses);
        return value;
    }
    // An axis of length one has no place of its own in a buffer.
    auto producer = *writer.stage;
    producer.value = value;
    auto axes = axis_range(0, producer.kept);
    std::erase_if(axes, [&](std::size_t axis) { return producer.extents[axis] == 1; });
    arrange_axes(producer, axes);
    producer.kept = axes.size();

    auto consumer = *reader.stage;
    auto moved = load;
    const auto coordinates = locate(consumer, moved, producer);
    // Where that splits the reader's rows, its terms are still its last axis.
    const bool is_split = consumer.extents != reader.stage->extents;
    Extents along(consumer.extents.size());
    along[is_split ? along.size() - 1 : *reader.axis] = 1;
    const auto digit = static_cast<std::size_t>(std::ranges::find(axes, writer.axis) - axes.begin());
    if (!coordinates || digit == axes.size() || (*coordinates)[digit].start != 0 ||
        (*coordinates)[digit].factors != along ||
        (is_split && (value.op() != Op::Constant || *reader.axis + 1 != reader.stage->extents.size() ||
                      consumer.extents.back() != reader.stage->extents.back())))
        throw Obstacle(crosses);
    return value_at(producer, *coordinates, consumer.extents.size());
}

}  // namespace evokernel::compiler::streaming
