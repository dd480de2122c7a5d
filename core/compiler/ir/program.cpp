#include "core/compiler/ir/program.h"

#include <array>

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

bool Program::may_put_off(std::size_t step, std::size_t place) const {
    for (auto position = step + 1; position <= place; ++position) {
        const auto written = steps[position].store.buffer;
        const auto old = buffers[written].overwrites;
        // A step that replaces the whole of a buffer may read it too: `keep_old_values` sees to that.
        if (old && (steps[step].reads(*old) || steps[step].reads(written)) &&
            (position < place || patches(steps[position])))
            return false;
    }
    return true;
}

BufferId Program::add_temporary(std::string_view purpose, const Size& elements, DType type) {
    const auto stem = "tmp_" + identifier_from(purpose.substr(purpose.find_first_not_of('_')));
    auto name = stem;
    for (int copy = 2; std::ranges::find(buffers, name, &Buffer::name) != buffers.end(); ++copy) {
        name = fmt::format("{}{}", stem, copy);
    }
    buffers.push_back({.name = name, .dtype = type, .elements = elements});
    return buffers.size() - 1;
}

Number identity_of(Reduction reduction, DType type) {
    switch (reduction) {
        case Reduction::Product: return 1;
        case Reduction::Max: return least_of(type);
        case Reduction::Min: return greatest_of(type);
        default: return 0;
    }
}

Op combining(Reduction reduction) {
    constexpr std::array kOps{Op::Add, Op::Multiply, Op::Maximum, Op::Minimum};
    return kOps.at(static_cast<std::size_t>(reduction));
}

std::optional<Expr> addend_of(const Step& step) {
    if (step.kind != StepKind::Scatter || step.value.op() != Op::Add) return std::nullopt;
    const auto& old = step.value.operands().front();
    const auto& addend = step.value.operands().back();
    if (old.op() != Op::Load || old.access() != step.store || addend.reads(step.store.buffer))
        return std::nullopt;
    return addend;
}

}  // namespace evokernel::compiler
