#include "core/compiler/ir/program.h"

#include <limits>

namespace evokernel::compiler {

bool Step::reads(BufferId buffer) const {
    return value.reads(buffer) || std::ranges::any_of(store.lookups, [&](const Lookup& lookup) {
               return lookup.index.buffer == buffer;
           });
}

std::vector<Access> Step::accesses() const {
    const auto loads = loads_of(value);
    auto all = loads;
    for (const auto& load : loads) {
        for (const auto& lookup : load.lookups) all.push_back(lookup.index);
    }
    for (const auto& lookup : store.lookups) all.push_back(lookup.index);
    all.push_back(store);
    return all;
}

void Step::change_accesses(const std::function<void(Access&)>& change) {
    value = change_loads(value, change);
    store.change_all(change);
}

bool Program::fills_buffer(const Step& step) const {
    const auto buffer = step.store.buffer;
    return step.kind == StepKind::Plain && step.results() == buffers[buffer].elements &&
           std::ranges::count(steps, buffer, [](const Step& other) { return other.store.buffer; }) == 1;
}

BufferId Program::add_temporary(std::string_view purpose, const Size& elements) {
    const auto stem = "tmp_" + identifier_from(purpose.substr(purpose.find_first_not_of('_')));
    auto name = stem;
    for (int copy = 2; std::ranges::find(buffers, name, &Buffer::name) != buffers.end(); ++copy) {
        name = fmt::format("{}{}", stem, copy);
    }
    buffers.push_back({.name = name, .elements = elements});
    return buffers.size() - 1;
}

float identity_of(Reduction reduction) {
    switch (reduction) {
        case Reduction::Product: return 1;
        case Reduction::Max: return -std::numeric_limits<float>::infinity();
        case Reduction::Min: return std::numeric_limits<float>::infinity();
        default: return 0;
    }
}

}  // namespace evokernel::compiler
