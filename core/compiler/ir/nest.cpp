#include "core/compiler/ir/nest.h"

namespace evokernel::compiler {
namespace {

double cost_of_vector(const Access& access, std::size_t lane_axis, int lanes) {
    const auto& stride = access.strides[lane_axis];
    if (access.looks_up_along(lane_axis)) return 2 * lanes;
    return stride == 0 || stride == 1 ? 1 : stride == 2 || stride == -1 ? 3 : 2 * lanes;
}

double vectors_per_element(const Size& length, int lanes) {
    return static_cast<double>(divide_up(length.largest(), lanes)) / static_cast<double>(length.largest());
}

}  // namespace

const std::string& Nest::name() const {
    return (has_inner_stream() ? *std::ranges::find_if(stages, &Stage::is_streamed) : stages.front()).name;
}

std::set<BufferId> Nest::buffers_read() const {
    std::set<BufferId> all;
    for (const auto& stage : stages) std::ranges::copy(stage.buffers_read(), std::inserter(all, all.end()));
    return all;
}

std::set<BufferId> Nest::buffers_written() const {
    std::set<BufferId> all;
    for (const auto& stage : stages)
        std::ranges::copy(stage.buffers_written(), std::inserter(all, all.end()));
    return all;
}

const Stage* Nest::writer_of(BufferId buffer) const {
    const auto found = std::ranges::find_if(stages, [&](const Stage& stage) { return stage.writes(buffer); });
    return found == stages.end() ? nullptr : &*found;
}

bool Nest::is_row_value(BufferId buffer) const {
    const auto* writer = writer_of(buffer);
    return writer != nullptr && gives_row_value(*writer);
}

bool Nest::reads(BufferId buffer) const {
    return std::ranges::any_of(stages, [&](const Stage& stage) { return stage.reads(buffer); });
}

bool Nest::reduces() const { return std::ranges::any_of(stages, &Stage::reduces); }

bool Nest::spans_rows(int lanes) const {
    if (const auto& first = stages.front(); first.kind == StageKind::Scatter)
        return !has_own_axes(first) ||
               (first.store.strides[rows.size() - 1] == 1 && !first.store.looks_up_along(rows.size() - 1));
    // Rough counts of instructions for one row, either way.
    double across = 0;
    double along = 0;
    for (const auto& stage : stages) {
        if (!has_own_axes(stage)) continue;
        double each_across = 1;
        double each_along = 1;
        for (const auto& access : stage.accesses()) {
            if (is_row_value(access.buffer) || access.counts()) continue;
            each_across += cost_of_vector(access, rows.size() - 1, lanes);
            each_along += cost_of_vector(access, stage.extents.size() - 1, lanes);
        }
        const auto iterations = static_cast<double>(own_iterations(stage).largest());
        const auto& length = stage.extents.back();
        across += iterations * each_across * vectors_per_element(rows.back(), lanes);
        along += iterations * each_along * vectors_per_element(length, lanes);
        if (stage.reduces()) along += iterations / static_cast<double>(length.largest()) * lanes;
    }
    return across <= along;
}

void Plan::count_readers() {
    reading_nests.assign(buffers.size(), 0);
    for (const auto& nest : nests) {
        for (const auto id : nest.buffers_read()) ++reading_nests[id];
    }
}

std::optional<BufferId> Plan::carried_by(const Nest& nest, const Stage& stage) const {
    return nest.has_inner_stream() && stage.is_streamed ? buffers[stage.store.buffer].overwrites
                                                        : std::nullopt;
}

bool Plan::is_carried(const Nest& nest, BufferId buffer) const {
    return std::ranges::any_of(nest.stages,
                               [&](const Stage& stage) { return carried_by(nest, stage) == buffer; });
}

bool Plan::escapes(const Nest& nest, BufferId buffer) const {
    const auto& old = buffers[buffer].overwrites;
    return buffers[buffer].storage == Storage::Output ||
           reading_nests[buffer] > (nest.reads(buffer) ? 1 : 0) || (old && nest.writer_of(*old) == nullptr);
}

bool Plan::is_read(BufferId buffer) const { return reading_nests[buffer] > 0; }

bool Plan::is_aliased(const Nest& nest, BufferId buffer) const {
    return std::ranges::any_of(nest.stages, [&](const Stage& stage) {
        const auto old = buffers[stage.store.buffer].overwrites;
        return old && nest.reads(*old) && (buffer == *old || buffer == stage.store.buffer);
    });
}

bool Plan::works_in_place(const Nest& nest) const {
    return std::ranges::any_of(nest.stages,
                               [&](const Stage& stage) { return is_aliased(nest, stage.store.buffer); });
}

}  // namespace evokernel::compiler
