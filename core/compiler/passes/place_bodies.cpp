#include <algorithm>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

/// A backend may have kept a temporary in 16 bits, when the body was written.
void take_type_of(const Port& port, Buffer& buffer) {
    for (const auto type : {DType::Float16, DType::BFloat16}) {
        if (buffer.storage == Storage::Temporary && buffer.dtype == DType::Float32 &&
            port.layout.starts_with(name_of(type)))
            buffer.dtype = type;
    }
}

BufferId buffer_at(Program& program, const Body& body, const Port& port) {
    const auto found = std::ranges::find(program.buffers, port.buffer, &Buffer::name);
    if (found != program.buffers.end()) take_type_of(port, *found);
    if (found == program.buffers.end() || layout_of(*found) != port.layout)
        throw Unsupported("the body of `{}` was written for {} as {}, and here it is {}", body.part,
                          port.buffer, port.layout,
                          found == program.buffers.end() ? "missing" : layout_of(*found));
    if (port.use == Port::Use::Prepared && !found->is_weight)
        throw Unsupported("the body of `{}` prepares {}, which needs --eval", body.part, port.buffer);
    return static_cast<BufferId>(found - program.buffers.begin());
}

Stage stage_for(Program& program, const Body& body) {
    Stage stage{.kind = StageKind::Body, .name = "body_of_" + body.part};
    for (const auto& port : body.ports) {
        const auto id = buffer_at(program, body, port);
        if (port.use == Port::Use::Written)
            stage.also_writes.push_back(id);
        else
            stage.value = stage.value + Expr(Access{id});
    }
    if (stage.also_writes.empty()) throw Unsupported("the body of `{}` writes nothing", body.part);
    stage.store.buffer = stage.also_writes.back();
    stage.also_writes.pop_back();
    return stage;
}

void place_body(Program& program, const Body& body) {
    auto placed = stage_for(program, body);
    auto& stages = program.stages;
    const auto is_replaced = [&](const Stage& stage) { return placed.writes(stage.store.buffer); };
    const auto last = std::ranges::find_if(stages.rbegin(), stages.rend(), is_replaced);
    if (last == stages.rend()) throw Unsupported("the body of `{}` has nothing left to do", body.part);

    // Its results all come at once, so whatever needed the first of them now waits for the last.
    std::vector<Stage> ordered;
    std::vector<Stage> waiting;
    auto late = placed;
    for (auto& stage : std::span(stages.begin(), last.base())) {
        if (is_replaced(stage)) {
            placed.take_operators_of(stage);
        } else if (std::ranges::any_of(late.buffers_written(),
                                       [&](BufferId id) { return stage.touches(id); })) {
            std::ranges::copy(stage.buffers_written(), std::back_inserter(late.also_writes));
            waiting.push_back(std::move(stage));
        } else {
            ordered.push_back(std::move(stage));
        }
    }
    ordered.push_back(std::move(placed));
    std::ranges::move(waiting, std::back_inserter(ordered));
    std::move(last.base(), stages.end(), std::back_inserter(ordered));
    stages = std::move(ordered);
}

}  // namespace

std::string layout_of(const Buffer& buffer) {
    const auto listed = [](const Extents& sizes) { return join(mapped(sizes, &Size::text), ", "); };
    if (buffer.storage != Storage::Temporary || !buffer.value)
        return fmt::format("{}[{}]", name_of(buffer.dtype), buffer.elements.text());
    return fmt::format("{}[{}] with strides [{}]", name_of(buffer.dtype), listed(buffer.value->shape),
                       listed(buffer.value->strides));
}

void place_bodies(Program& program, const std::vector<Body>& bodies) {
    for (const auto& body : bodies) place_body(program, body);
    if (!bodies.empty()) program.drop_unread_stages();
}

}  // namespace evokernel::compiler
