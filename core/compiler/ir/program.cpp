#include "core/compiler/ir/program.h"

#include <array>

namespace evokernel::compiler {

bool Stage::reads(BufferId buffer) const {
    return value.reads(buffer) || std::ranges::count(also_reads, buffer) > 0 ||
           std::ranges::any_of(store.lookups,
                               [&](const Lookup& lookup) { return lookup.index.buffer == buffer; });
}

std::vector<BufferId> Stage::buffers_read() const {
    auto all = value.buffers();
    const auto add = [&](BufferId id) {
        if (std::ranges::count(all, id) == 0) all.push_back(id);
    };
    for (const auto& lookup : store.lookups) add(lookup.index.buffer);
    std::ranges::for_each(also_reads, add);
    std::erase(all, kCounting);
    return all;
}

std::vector<BufferId> Stage::buffers_written() const {
    auto all = also_writes;
    all.push_back(store.buffer);
    return all;
}

void Stage::take_operators_of(const Stage& other) {
    std::vector<std::size_t> both;
    std::ranges::set_union(operators, other.operators, std::back_inserter(both));
    operators = std::move(both);
}

std::vector<Access> Stage::accesses() const {
    const auto loads = loads_of(value);
    auto all = loads;
    for (const auto& load : loads) {
        for (const auto& lookup : load.lookups) all.push_back(lookup.index);
        for (const auto& bound : load.bounds) all.push_back(bound.position);
    }
    for (const auto& lookup : store.lookups) all.push_back(lookup.index);
    all.push_back(store);
    return all;
}

void Stage::change_accesses(const std::function<void(Access&)>& change) {
    value = change_loads(value, change);
    store.change_all(change);
}

bool Program::fills_buffer(const Stage& stage) const {
    const auto buffer = stage.store.buffer;
    return stage.kind == StageKind::Plain && stage.results() == buffers[buffer].elements &&
           buffers[buffer].writers == 1;
}

bool Program::may_put_off(std::size_t stage, std::size_t place) const {
    for (auto position = stage + 1; position <= place; ++position) {
        const auto written = stages[position].store.buffer;
        const auto old = buffers[written].overwrites;
        // A stage that replaces the whole of a buffer may read it too: `keep_old_values` sees to that.
        if (old && (stages[stage].reads(*old) || stages[stage].reads(written)) &&
            (position < place || patches(stages[position])))
            return false;
    }
    return true;
}

void Program::count_writers() {
    for (auto& buffer : buffers) buffer.writers = 0;
    for (const auto& stage : stages) {
        for (const auto id : stage.buffers_written()) ++buffers[id].writers;
    }
}

std::vector<std::vector<std::size_t>> Program::readers() const {
    std::vector<std::vector<std::size_t>> positions(buffers.size());
    for (std::size_t position = 0; position < stages.size(); ++position) {
        for (const auto id : stages[position].buffers_read()) positions[id].push_back(position);
    }
    return positions;
}

void Program::drop_unread_stages() {
    std::vector<bool> is_wanted(buffers.size());
    std::vector<Stage> kept;
    for (auto position = stages.size(); position-- > 0;) {
        auto& stage = stages[position];
        if (std::ranges::none_of(stage.buffers_written(), [&](BufferId id) {
                return is_wanted[id] || buffers[id].storage == Storage::Output;
            }))
            continue;
        for (const auto id : stage.buffers_read()) is_wanted[id] = true;
        for (const auto id : stage.buffers_written()) is_wanted[id] = true;
        kept.push_back(std::move(stage));
    }
    stages.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
    count_writers();
}

std::string Names::fresh(const std::string& stem) {
    auto name = stem;
    while (uses_[name]++ > 0) name = fmt::format("{}_{}", stem, name == stem ? uses_[stem] : ++uses_[stem]);
    return name;
}

BufferId Frame::add_temporary(std::string_view purpose, const Size& elements, DType type) {
    const auto stem = lower_case(identifier_from(purpose.substr(purpose.find_first_not_of('_'))));
    buffers.push_back(
        {.name = buffer_names.fresh("tmp_" + stem), .dtype = type, .elements = elements, .writers = 1});
    return buffers.size() - 1;
}

Stage Frame::named(Stage stage, const Stage& served) {
    stage.name = stage_names.fresh(buffers[stage.store.buffer].stem());
    stage.operators = served.operators;
    stage.slices = served.slices;
    return stage;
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

std::optional<Expr> addend_of(const Stage& stage) {
    if (stage.kind != StageKind::Scatter || stage.value.op() != Op::Add) return std::nullopt;
    const auto& old = stage.value.operands().front();
    const auto& addend = stage.value.operands().back();
    if (old.op() != Op::Load || old.access() != stage.store || addend.reads(stage.store.buffer))
        return std::nullopt;
    return addend;
}

}  // namespace evokernel::compiler
