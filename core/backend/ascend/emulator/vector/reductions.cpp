#include <limits>
#include <span>
#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/vector/instruction.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

struct Reduced {
    float value;
    std::uint32_t index = 0;
};

float identity_of(Op op) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    return op == Op::Add ? 0 : op == Op::Max ? -kInfinity : kInfinity;
}

/// Adds neighbours, then their sums, and so on, rounding each to `type` as the hardware does.
float tree_sum(std::span<float> values, Type type) {
    constexpr float kLargestHalf = 65504;
    for (auto count = values.size(); count > 1; count = (count + 1) / 2) {
        for (std::size_t i = 0; i < count / 2; ++i) values[i] = values[2 * i] + values[2 * i + 1];
        if (count % 2 == 1) values[count / 2] = values[count - 1];
        if (type != Type::Half) continue;
        for_each_chunk(count / 2, [&](std::size_t start, std::size_t length) {
            std::array<std::uint16_t, kChunk> halves;
            for (auto& value : values.subspan(start, length))
                value = std::clamp(value, -kLargestHalf, kLargestHalf);
            narrow(type, &values[start], halves.data(), length);
            widen(type, halves.data(), &values[start], length);
        });
    }
    return values[0];
}

bool beats(Op op, float value, float best) {
    return best == best &&
           (value != value ||
            (op == Op::Max ? value > best : value < best));  // NOLINT(misc-redundant-expression)
}

Reduced reduce_values(Op op, std::span<float> values, Type type) {
    if (op == Op::Add) return {tree_sum(values, type)};
    Reduced best{values[0]};
    for (std::uint32_t i = 1; i < values.size(); ++i) {
        if (beats(op, values[i], best.value)) best = {values[i], i};
    }
    return best;
}

/// One repeat of the source, in which the lanes that take no part are neutral.
std::span<float> load_lanes(const Instruction& instruction, const Operand& source, Op op, std::size_t repeat,
                            Chunk<float>& values) {
    Register loaded;
    const auto width = instruction.width(repeat);
    instruction.load("source", source, repeat, loaded);
    values.copy(source.type, loaded.data(), width);
    std::fill(&values[width], &values[instruction.lanes()], identity_of(op));
    if (const auto& mask = instruction.mask(repeat); mask.count() != width) {
        for (std::size_t lane = 0; lane < width; ++lane)
            values[lane] = mask[lane] ? values[lane] : identity_of(op);
    }
    return {values.data(), instruction.lanes()};
}

std::uint32_t bytes_of(Report report, Type type) {
    return report == Report::Value ? size_of(type) : report == Report::Index ? 4 : 2 * size_of(type);
}

void keep_extreme(Reduced reduced) {
    core().last_extreme = reduced.value;
    core().last_extreme_index = reduced.index;
}

/// An index is stored as its own bits, not as a number of the type.
void put(char* to, Reduced reduced, Report report, Type type) {
    const auto size = size_of(type);
    if (report != Report::Index)
        narrow(type, &reduced.value, to + (report == Report::IndexValue ? size : 0), 1);
    if (report != Report::Value)
        std::memcpy(to + (report == Report::ValueIndex ? size : 0), &reduced.index,
                    report == Report::Index ? 4 : size);
}

}  // namespace

void reduce_groups(const VectorCall& call, Op op, Group group, Report report) {
    const Instruction instruction(call);
    const auto type = call.first.type;
    const auto members = group == Group::Pair    ? 2
                         : group == Group::Block ? kBlockBytes / size_of(type)
                                                 : instruction.lanes();
    const auto result_bytes = bytes_of(report, type);
    const auto repeat_bytes = static_cast<std::uint32_t>(instruction.lanes() / members * result_bytes);
    instruction.write("destination", *call.result.tensor, 0,
                      group == Group::Repeat ? size_of(type) : std::min(repeat_bytes, kBlockBytes));
    Chunk<float> chunk;
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
        const auto values = load_lanes(instruction, call.first, op, repeat, chunk);
        const auto results = (instruction.width(repeat) + members - 1) / members;
        char* to =
            instruction.touch("destination", *call.result.tensor,
                              repeat * static_cast<std::uint64_t>(call.result.repeat_stride) * repeat_bytes,
                              results * result_bytes, true);
        for (std::size_t i = 0; i < results; ++i) {
            const auto reduced = reduce_values(op, values.subspan(i * members, members), type);
            put(to + i * result_bytes, reduced, report, type);
            if (group == Group::Repeat && op != Op::Add &&
                (repeat == 0 || beats(op, reduced.value, core().last_extreme)))
                keep_extreme({reduced.value, static_cast<std::uint32_t>(repeat * members + reduced.index)});
        }
    }
    instruction.charge_repeats(group == Group::Repeat ? costs::kReducePerRepeat : 1);
}

void reduce_all(const VectorCall& call, Op op, const Local& work, bool with_index) {
    const Instruction instruction(call);
    if (instruction.repeats() == 0) return;
    const auto type = call.first.type;
    static std::vector<float> partials;
    partials.clear();
    Reduced total{identity_of(op)};
    Chunk<float> chunk;
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
        const auto [value, lane] =
            reduce_values(op, load_lanes(instruction, call.first, op, repeat, chunk), type);
        partials.push_back(value);
        if (op == Op::Add)
            total.value += value;
        else if (beats(op, value, total.value))
            total = {value, static_cast<std::uint32_t>(repeat * instruction.lanes() + lane)};
    }
    // The count form of ReduceSum adds its repeats in a register. The others leave each one's result in
    // `work`.
    const bool accumulates = op == Op::Add && call.extent.form == Extent::Form::Count;
    const auto partial = op == Op::Add ? Report::Value : Report::ValueIndex;
    char* spilled = instruction.write("sharedTmpBuffer", work,
                                      (accumulates ? 0 : partials.size()) * bytes_of(partial, type));
    for (std::size_t i = 0; !accumulates && i < partials.size(); ++i)
        put(spilled + i * bytes_of(partial, type), {partials[i]}, partial, type);
    if (op == Op::Add && !accumulates) total.value = tree_sum(partials, type);
    if (accumulates) core().last_sum = total.value;
    if (op != Op::Add) keep_extreme(total);

    const auto report = with_index ? Report::ValueIndex : Report::Value;
    put(instruction.write("destination", *call.result.tensor, bytes_of(report, type), size_of(type)), total,
        report, type);
    instruction.charge_vector(4, costs::kReducePerRepeat, instruction.repeats() * kRepeatBytes);
}

void accumulate(const VectorCall& call) {
    const Instruction instruction(call);
    float total = 0;
    Chunk<float> chunk;
    for (std::size_t repeat = 0; repeat < instruction.repeats(); ++repeat)
        total += tree_sum(load_lanes(instruction, call.first, Op::Add, repeat, chunk), call.first.type);
    core().last_sum = total;
    instruction.charge_repeats(costs::kReducePerRepeat);
}

float last_extreme(uint32_t& index) {
    wait_for(Pipe::Scalar, Pipe::Vector);
    index = core().last_extreme_index;
    return core().last_extreme;
}

float last_sum() {
    wait_for(Pipe::Scalar, Pipe::Vector);
    return core().last_sum;
}

}  // namespace evokernel_emu
