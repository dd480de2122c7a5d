#include "core/compiler/schedule/body_sites.h"

#include <set>

#include "core/compiler/passes/passes.h"
#include "core/compiler/schedule/stage_key.h"

namespace evokernel::compiler {
namespace {

StageKey key_of_stages(const Program& plain, std::span<const Stage> stages) {
    StageKey key;
    for (const auto& stage : stages) key.add(plain, stage, stage.kept);
    return key;
}

const Buffer* buffer_named(const Program& plain, const std::string& name) {
    const auto found = std::ranges::find(plain.buffers, name, &Buffer::name);
    return found == plain.buffers.end() ? nullptr : &*found;
}

/// A layout is a type and then these.
std::string extents_in(const std::string& layout) { return layout.substr(layout.find('[')); }

bool reads_only_ports(const Program& plain, std::span<const Stage> stages, const Body& body) {
    std::set<BufferId> written;
    for (const auto& stage : stages) {
        written.insert(stage.store.buffer);
        for (const auto id : stage.buffers_read()) {
            if (!written.contains(id) &&
                std::ranges::count(body.ports, plain.buffers[id].name, &Port::buffer) == 0)
                return false;
        }
    }
    return true;
}

/// It must be a tensor that PyTorch also has, and the body must write all of it or none.
bool can_be_port(const Program& plain, const Buffer& buffer, Port::Use use, std::span<const Stage> stages) {
    const auto id = static_cast<BufferId>(&buffer - plain.buffers.data());
    const auto writes = [&](const Stage& stage) { return stage.writes(id); };
    return !buffer.overwrites && (buffer.storage != Storage::Temporary || buffer.value) &&
           std::ranges::count_if(stages, writes) ==
               (use == Port::Use::Written ? std::ranges::count_if(plain.stages, writes) : 0);
}

std::optional<Body> moved_to(const Program& plain, std::span<const Stage> stages, Body body) {
    const auto key = key_of_stages(plain, stages);
    if (key.hash() != body.lowered_key) return std::nullopt;
    const auto names = key.names();
    for (auto& port : body.ports) {
        const auto place = static_cast<std::size_t>(port.lowered_place) - 1;
        const auto* buffer = place < names.size() ? buffer_named(plain, names[place]) : nullptr;
        if (buffer == nullptr || !can_be_port(plain, *buffer, port.use, stages)) return std::nullopt;
        port.buffer = buffer->name;
        port.layout = port.layout.substr(0, port.layout.find('[')) + extents_in(layout_of(*buffer));
    }
    const auto& heaviest = *std::ranges::max_element(
        stages, {}, [](const Stage& stage) { return stage.iterations().largest(); });
    body.part = plain.operators[heaviest.operators.back()].name;
    return body;
}

}  // namespace

void set_lowered_key(const Program& plain, const std::vector<std::size_t>& operators, Body& body) {
    std::vector<Stage> stages;
    std::ranges::copy_if(plain.stages, std::back_inserter(stages), [&](const Stage& stage) {
        return std::ranges::binary_search(operators, stage.operators.back());
    });
    const auto key = key_of_stages(plain, stages);
    const auto names = key.names();
    for (auto& port : body.ports) {
        const auto* buffer = buffer_named(plain, port.buffer);
        const auto name = std::ranges::find(names, port.buffer);
        if (buffer == nullptr || name == names.end() ||
            extents_in(layout_of(*buffer)) != extents_in(port.layout))
            return;
        port.lowered_place = static_cast<int>(name - names.begin()) + 1;
    }
    if (!reads_only_ports(plain, stages, body)) return;
    body.lowered_key = key.hash();
    body.lowered_stages = stages.size();
}

std::vector<Body> sites_of(const Program& plain, const Body& body) {
    std::vector<Body> sites;
    const auto count = body.lowered_stages;
    if (count == 0 || count > plain.stages.size() || body.operators.empty()) return sites;
    const auto is_of_body = [&](const Stage& stage) {
        return std::ranges::count(body.operators, plain.operators[stage.operators.back()].op) > 0;
    };
    for (std::size_t first = 0; first + count <= plain.stages.size(); ++first) {
        const auto stages = std::span(plain.stages).subspan(first, count);
        if (!std::ranges::all_of(stages, is_of_body)) continue;
        if (auto moved = moved_to(plain, stages, body)) sites.push_back(*std::move(moved));
    }
    return sites;
}

}  // namespace evokernel::compiler
