#include <bit>
#include <cmath>

#include "core/backend/ascend/emulator/vector/instruction.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

/// `a` and `b` are the sources; `d` is the destination's old value, where the operation uses it.
template <class Number>
struct Lanes {
    Number* result;
    const Number* a;
    const Number* b;
    const Number* d;
    std::size_t count;

    template <class Function>
    void each(Function function) const {
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (std::is_invocable_v<Function, Number>)
                result[i] = function(a[i]);
            else if constexpr (std::is_invocable_v<Function, Number, Number>)
                result[i] = function(a[i], b[i]);
            else
                result[i] = function(a[i], b[i], d[i]);
        }
    }
};

/// Rsqrt and Reciprocal are table look-ups, good to about one part in a thousand.
float coarse(float value) {
    constexpr std::uint32_t kDropped = (1U << 14) - 1;
    const auto rounded =
        std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + kDropped / 2) & ~kDropped);
    return std::isfinite(value) ? rounded : value;
}

void apply_own(Op op, const Lanes<float>& lanes, Type /*type*/) {
    switch (op) {
        case Op::Div: return lanes.each([](float a, float b) { return a / b; });
        case Op::LeakyRelu: return lanes.each([](float a, float b) { return a < 0 ? a * b : a; });
        case Op::MulAddDst: return lanes.each([](float a, float b, float d) { return a * b + d; });
        case Op::FusedMulAdd: return lanes.each([](float a, float b, float d) { return a * d + b; });
        case Op::FusedMulAddRelu:
            return lanes.each([](float a, float b, float d) { return larger(a * d + b, 0.F); });
        case Op::Abs: return lanes.each([](float a) { return std::fabs(a); });
        case Op::Exp: return lanes.each([](float a) { return std::exp(a); });
        case Op::Ln: return lanes.each([](float a) { return std::log(a); });
        case Op::Sqrt: return lanes.each([](float a) { return std::sqrt(a); });
        case Op::Rsqrt: return lanes.each([](float a) { return coarse(1 / std::sqrt(a)); });
        default: return lanes.each([](float a) { return coarse(1 / a); });
    }
}

void apply_own(Op op, const Lanes<std::int64_t>& lanes, Type type) {
    using Whole = std::int64_t;
    const Whole bits = Whole{8} * size_of(type);
    const auto limited = [bits](Whole shift) { return std::clamp<Whole>(shift, 0, bits); };
    switch (op) {
        case Op::And: return lanes.each([](Whole a, Whole b) { return a & b; });
        case Op::Or: return lanes.each([](Whole a, Whole b) { return a | b; });
        case Op::ShiftLeft: return lanes.each([&](Whole a, Whole b) { return a << limited(b); });
        case Op::ShiftRight: return lanes.each([&](Whole a, Whole b) { return a >> limited(b); });
        case Op::RoundingShiftRight:
            return lanes.each([&](Whole a, Whole b) { return ((a * 2 >> limited(b)) + 1) >> 1; });
        default: return lanes.each([](Whole a) { return ~a; });
    }
}

template <class Number>
void apply(Op op, const Lanes<Number>& lanes, Type type) {
    switch (op) {
        case Op::Add: return lanes.each([](Number a, Number b) { return a + b; });
        case Op::Sub: return lanes.each([](Number a, Number b) { return a - b; });
        case Op::Mul: return lanes.each([](Number a, Number b) { return a * b; });
        case Op::Max: return lanes.each([](Number a, Number b) { return larger(a, b); });
        case Op::Min: return lanes.each([](Number a, Number b) { return smaller(a, b); });
        case Op::Relu: return lanes.each([](Number a) { return larger(a, Number{}); });
        case Op::AddRelu: return lanes.each([](Number a, Number b) { return larger(a + b, Number{}); });
        case Op::SubRelu: return lanes.each([](Number a, Number b) { return larger(a - b, Number{}); });
        default: return apply_own(op, lanes, type);
    }
}

bool reads_result(Op op) { return op >= Op::MulAddDst && op <= Op::FusedMulAddRelu; }

template <class Number>
void compute_run(const VectorCall& call, Op op, const Instruction::Run& run) {
    const auto type = call.result.type;
    const auto source_type = call.first.type;
    Chunk<Number> first;
    Chunk<Number> second;
    Chunk<Number> result;
    if (run.second == nullptr && op < Op::Abs)
        std::fill_n(second.begin(), std::min(run.count, kChunk),
                    number_from_bits<Number>(source_type, call.scalar));
    for_each_chunk(run.count, [&](std::size_t start, std::size_t count) {
        const auto offset = start * size_of(source_type);
        char* to = run.result + start * size_of(type);
        const bool is_direct = type == kTypeOf<Number>;
        apply<Number>(
            op,
            {is_direct ? reinterpret_cast<Number*>(to) : result.data(),
             first.view(source_type, run.first + offset, count),
             run.second == nullptr ? second.data() : second.view(source_type, run.second + offset, count),
             reads_result(op) ? result.view(type, to, count) : nullptr, count},
            type);
        if (!is_direct) result.store(type, to, count);
    });
}

double cycles_per_repeat(const Instruction& instruction, Op op) {
    constexpr double kSlowLanesPerCycle = 32;
    const double slow = static_cast<double>(instruction.lanes()) / kSlowLanesPerCycle;
    const double banks = instruction.bank_cycles();
    if (op == Op::Div) return std::max({slow, banks, 4.0});
    if (op == Op::Exp || op == Op::Ln || op == Op::Sqrt) return std::max(slow, banks);
    return banks + (reads_result(op) ? 1 : 0);
}

}  // namespace

void compute(const VectorCall& call, Op op) {
    const Instruction instruction(call);
    instruction.for_each_run(
        [&](const Instruction::Run& run) {
            with_working_type(call.first.type,
                              [&]<class Number>(Number) { compute_run<Number>(call, op, run); });
        },
        reads_result(op));
    instruction.charge_repeats(cycles_per_repeat(instruction, op));
}

}  // namespace evokernel_emu
