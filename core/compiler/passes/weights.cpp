#include "core/compiler/passes/weights.h"

#include "core/base/mapped.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

bool has_fixed_sizes(const Stage& stage) {
    return stage.iterations().is_fixed() && std::ranges::all_of(stage.accesses(), [](const Access& access) {
               return access.offset.is_fixed() && std::ranges::all_of(access.strides, &Size::is_fixed);
           });
}

std::vector<const Stage*> addresses_of(const std::vector<Stage>& stages) {
    return mapped(stages, [](const Stage& stage) { return &stage; });
}

void prepare_asked(Frame& frame, const std::vector<const Stage*>& stages, Requests& requests,
                   const std::function<bool(const Stage&)>& may_change) {
    const bool has_weights = std::ranges::any_of(frame.buffers, &Buffer::is_weight);
    Weights weights(frame, stages);
    for (const auto* stage : stages) {
        const auto asked = requests.on("prepare", stage->name);
        if (asked.empty() || !may_change(*stage)) continue;
        if (has_weights && weights.is_constant(stage->store.buffer)) {
            weights.prepare(stage->store.buffer);
            asked.grant({});
        } else {
            asked.decline(has_weights ? "it depends on more than the weights"
                                      : "that needs weights, and --eval");
        }
    }
}

}  // namespace

Weights::Weights(Program& program) : Weights(program, addresses_of(program.stages)) {}

Weights::Weights(Frame& frame, const std::vector<const Stage*>& stages)
    : frame_(frame), sources_(frame.buffers.size()) {
    is_constant_ = mapped(frame.buffers, [](const Buffer& buffer) {
        return buffer.is_weight || buffer.storage == Storage::Counting ||
               buffer.storage == Storage::Prepared ||
               (buffer.storage == Storage::Temporary && !buffer.overwrites && buffer.slice_depth == 0);
    });
    for (const auto* stage : stages) {
        // A body is given just the tensors that it was written for.
        for (const auto id : stage->kind == StageKind::Body ? stage->buffers_read() : std::vector<BufferId>{})
            is_constant_[id] = frame.buffers[id].is_weight;
    }
    // A buffer may be read between its writers, so one pass need not be enough.
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (const auto* stage : stages) {
            const auto read = stage->buffers_read();
            if (std::ranges::none_of(stage->buffers_written(), [&](BufferId id) { return is_constant(id); }))
                continue;
            if (stage->kind != StageKind::Body && !stage->is_streamed && has_fixed_sizes(*stage) &&
                std::ranges::all_of(read, [&](BufferId id) { return is_constant(id); })) {
                std::ranges::copy(read, std::back_inserter(sources_[stage->store.buffer]));
                continue;
            }
            for (const auto id : stage->buffers_written()) is_constant_[id] = false;
            has_changed = true;
        }
    }
}

bool Weights::is_constant(const Expr& value) const {
    return std::ranges::all_of(value.buffers(), [&](BufferId id) { return is_constant(id); }) &&
           has_fixed_sizes({.value = value});
}

void Weights::prepare(BufferId buffer) {
    if (frame_.buffers[buffer].storage != Storage::Temporary) return;
    frame_.buffers[buffer].storage = Storage::Prepared;
    for (const auto source : sources_[buffer]) prepare(source);
}

void put_prepared_first(Program& program) {
    std::ranges::stable_partition(program.stages, [&](const Stage& stage) {
        return program.buffers[stage.store.buffer].storage == Storage::Prepared;
    });
}

void prepare_weights(Program& program, Requests& requests) {
    if (!requests.has("prepare")) return;
    prepare_asked(program, addresses_of(program.stages), requests, [](const Stage&) { return true; });
    put_prepared_first(program);
}

void prepare_weights(Plan& plan, Requests& requests) {
    if (!requests.has("prepare")) return;
    std::vector<const Stage*> stages;
    std::set<const Stage*> alone;
    std::vector<int> writers(plan.buffers.size());
    for (const auto& nest : plan.nests) {
        std::ranges::copy(addresses_of(nest.stages), std::back_inserter(stages));
        for (const auto id : nest.buffers_written()) ++writers[id];
        const auto is_ready = [&](BufferId id) {
            return plan.buffers[id].is_weight || plan.buffers[id].storage == Storage::Prepared;
        };
        if (nest.stages.size() == 1 && std::ranges::all_of(nest.buffers_read(), is_ready))
            alone.insert(stages.back());
    }
    prepare_asked(plan, stages, requests, [&](const Stage& stage) {
        return alone.contains(&stage) && writers[stage.store.buffer] == 1;
    });
}

}  // namespace evokernel::compiler
