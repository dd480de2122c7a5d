#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr int kMostCheapOperations = 4;
// Beyond this a loop body spills its registers, and takes long to compile.
constexpr std::size_t kLargestBody = 200;

bool is_cheap(const Expr& value) {
    int operations = 0;
    for (const auto& instruction : linearise(value)) {
        if (instruction.op == Op::Divide || instruction.op >= Op::SquareRoot) return false;
        operations += instruction.op == Op::Constant ? 0 : 1;
    }
    return operations <= kMostCheapOperations;
}

std::optional<Step> with_inlined(Step consumer, const Step& producer) {
    for (;;) {
        const auto loads = loads_of(consumer.value);
        const auto found = std::ranges::find(loads, producer.store.buffer, &Access::buffer);
        if (found == loads.end()) break;
        auto load = *found;
        const auto coordinates = locate(consumer, load, producer);
        if (!coordinates) return std::nullopt;
        const auto value = value_at(producer, *coordinates, consumer.extents.size());
        consumer.value = replace_loads(
            consumer.value, [&](const Access& other) { return other == load ? value : Expr(other); });
    }
    if (linearise(consumer.value).size() > kLargestBody) return std::nullopt;
    simplify_axes(consumer);
    return consumer;
}

/// Inlines the step at `position` where it pays, and says whether any step still reads its buffer.
bool inline_into_readers(Program& program, std::size_t position, bool recompute) {
    const auto producer = program.steps[position];
    const auto buffer = producer.store.buffer;
    std::vector<Step*> readers;
    for (auto& step : program.steps) {
        if (step.reads(buffer)) readers.push_back(&step);
    }
    // An extreme is later subtracted from the values, or matched with them. A fused multiply-add could round
    // those differently the second time.
    const bool must_repeat_exactly =
        std::ranges::any_of(linearise(producer.value),
                            [](const Instruction& i) { return i.op == Op::Multiply; }) &&
        std::ranges::any_of(readers, [](const Step* reader) {
            return reader->reduces() && reader->reduction >= Reduction::Max;
        });
    const bool is_cheap_again = !must_repeat_exactly && (recompute || is_cheap(producer.value));
    const bool is_free =
        is_cheap(producer.value) && std::ranges::all_of(loads_of(producer.value), &Access::counts);
    const auto pays = [&](const Step& reader) {
        if (as_contraction(reader) || reader.is_exact() != producer.is_exact()) return false;
        if (!program.may_put_off(position, static_cast<std::size_t>(&reader - program.steps.data())))
            return false;
        if (is_free) return true;
        if (program.buffers[buffer].storage == Storage::Output || reader.iterations() > producer.iterations())
            return false;
        // A change of layout is made for its readers' sake, so only another map may take it over.
        if (transposed_axis(producer)) return readers.size() == 1 && reader.is_map();
        return readers.size() == 1 || is_cheap_again;
    };
    for (auto* reader : readers) {
        if (auto inlined = pays(*reader) ? with_inlined(*reader, producer) : std::nullopt)
            *reader = std::move(*inlined);
    }
    return std::ranges::any_of(readers, [&](const Step* reader) { return reader->reads(buffer); });
}

}  // namespace

void inline_maps(Program& program, bool recompute) {
    for (std::size_t position = 0; position < program.steps.size();) {
        const auto step = program.steps[position];
        const bool is_unread =
            step.is_map() && program.fills_buffer(step) && !inline_into_readers(program, position, recompute);
        if (is_unread && program.buffers[step.store.buffer].storage == Storage::Temporary) {
            program.steps.erase(program.steps.begin() + static_cast<std::ptrdiff_t>(position));
        } else {
            ++position;
        }
    }
}

}  // namespace evokernel::compiler
