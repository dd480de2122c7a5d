#include "core/compiler/lower/values.h"

namespace evokernel::compiler {

void Values::add_changed_buffer(Buffer output) {
    const auto input = *output.overwrites;
    memories_[input].output = std::move(output);
}

Values::Memory* Values::memory_of(const View& view) {
    const auto found = memories_.find(program_.buffers[view.buffer].overwrites.value_or(view.buffer));
    return found == memories_.end() ? nullptr : &found->second;
}

void Values::define(const std::string& name, View view) {
    if (copied_.contains(name) && memory_of(view) != nullptr)
        view = Builder(program_, view.type).map("old", view.shape, view.each());
    const auto* memory = memory_of(view);
    values_[name] = {std::move(view), memory != nullptr ? memory->updates.size() : 0};
}

View Values::read(const std::string& name) {
    const auto& [view, updates] = values_.at(name);
    if (const auto* memory = memory_of(view); memory != nullptr && memory->updates.size() > updates)
        copied_.insert(name);
    return view;
}

View Values::written(Memory& memory, View view) {
    if (!memory.id) {
        memory.id = program_.buffers.size();
        program_.buffers.push_back(memory.output);
    }
    view.buffer = *memory.id;
    return memory.updates.emplace_back(std::move(view));
}

std::optional<View> Values::for_update(const std::string& name) {
    const auto view = read(name);
    auto* memory = memory_of(view);
    return memory != nullptr && view.is_distinct() ? std::optional(written(*memory, view)) : std::nullopt;
}

std::optional<View> Values::as_updated(const std::string& whole, const View& part, const View& source) {
    auto [view, known] = values_.at(whole);
    auto* memory = memory_of(view);
    const auto is_part = [&](const View& other) { return other.covers_same_places(part); };
    if (memory == nullptr || memory != memory_of(source) || !view.is_distinct() ||
        source.offset != part.offset || source.access(part.shape).strides != part.access(part.shape).strides)
        return std::nullopt;
    const auto since = std::span(memory->updates).subspan(known);
    if (!std::ranges::all_of(since, is_part)) return std::nullopt;
    view.buffer = source.buffer;
    std::ranges::fill(since, view);
    return view;
}

bool Values::is_whole_temporary(const View& view, const Buffer& output) const {
    const auto& holder = program_.buffers[view.buffer];
    return holder.storage == Storage::Temporary && holder.elements == output.elements && view.is_dense();
}

void Values::give(const std::string& name, Buffer output) {
    const auto value = read(name);
    output.value = GraphValue{name};
    if (is_whole_temporary(value, output)) {
        program_.buffers[value.buffer] = std::move(output);
        return;
    }
    program_.buffers.push_back(std::move(output));
    Builder(program_, value.type)
        .store(View::dense(program_.buffers.size() - 1, value.type, value.shape), value.each());
}

void Values::give_changed(const std::string& name, BufferId input) {
    auto value = read(name);
    auto& memory = memories_.at(input);
    Builder builder(program_, value.type);
    if (memory_of(value) == &memory) {
        if (value.is_dense()) return;
        value = builder.map("moved", value.shape, value.each());
    }
    program_.count_writers();
    const auto fills_it = [&](const Stage& stage) {
        return stage.store.buffer == value.buffer && program_.fills_buffer(stage);
    };
    if (memory.id) {
        builder.store(written(memory, View::dense(input, value.type, value.shape)), value.each());
    } else if (is_whole_temporary(value, memory.output) && std::ranges::any_of(program_.stages, fills_it)) {
        program_.buffers[value.buffer] = memory.output;
    } else {
        program_.buffers.push_back(memory.output);
        builder.store(View::dense(program_.buffers.size() - 1, value.type, value.shape), value.each());
    }
}

}  // namespace evokernel::compiler
