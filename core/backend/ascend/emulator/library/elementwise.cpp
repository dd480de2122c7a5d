#include <algorithm>
#include <cstring>

#include "core/backend/ascend/emulator/library/functions.h"

namespace evokernel_emu::library {
namespace {

void check_overlap(const FunctionFacts& facts, const Extent& dst, const Extent& src) {
    if (!overlap(dst, src)) return;
    const bool is_exact = dst.tensor.place->data == src.tensor.place->data && dst.bytes == src.bytes;
    constexpr auto kRemedy = "Write the result to another tensor";
    if (!is_exact || facts.in_place == InPlace::Wrong)
        fault("overlap", text_of(facts.name, "'s result overlaps its source"), kRemedy);
    if (facts.in_place == InPlace::Risky)
        warn("overlap", text_of(facts.name, " works in place, which the reference does not allow"), kRemedy);
}

std::int32_t whole_power(std::int32_t base, std::int32_t exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
    std::uint32_t result = 1;
    for (auto factor = static_cast<std::uint32_t>(base); exponent > 0; exponent /= 2, factor *= factor) {
        if (exponent % 2 == 1) result *= factor;
    }
    return static_cast<std::int32_t>(result);
}

/// Floats would lose the low bits.
std::vector<std::int32_t> load_whole(const Operation& operation, const char* name, const Operand& tensor,
                                     std::size_t count) {
    if (tensor.place == nullptr) return std::vector(count, static_cast<std::int32_t>(tensor.scalar));
    const auto* data = reinterpret_cast<const std::int32_t*>(operation.read(name, *tensor.place, count * 4));
    return {data, data + count};
}

}  // namespace

void apply(const Elementwise& call) {
    auto facts = facts_of(call.function);
    const Operation operation(facts.name, Pipe::Vector);
    if (call.count == 0) return;
    const Rows row = one_row(call.count);
    const Extent dst{call.dst, bytes_of(row, call.dst.type)};
    const Extent first{call.first, bytes_of(row, call.first.type)};
    const Extent second{call.second, bytes_of(row, call.second.type)};
    check_overlap(facts, dst, first);
    if (call.function != Function::Axpy) check_overlap(facts, dst, second);
    if (call.function == Function::Exp) facts.cost = {1 + 3 * call.parameter, 2 + 5 * call.parameter};
    if (call.function == Function::Erf || call.function == Function::Sin || call.function == Function::Cos)
        facts.cost.least_work_bytes = std::uint64_t{3} * kRepeatBytes;
    const auto charge = [&] {
        if (facts.needs_work) return work_through(operation, facts.cost, call.work, {dst, first, second});
        operation.charge_vector(facts.cost.calls, facts.cost.cycles_per_repeat, dst.bytes);
    };

    if (call.dst.type == Type::Int32) {
        auto values = load_whole(operation, "base", call.first, call.count);
        const auto exponents = load_whole(operation, "exponent", call.second, call.count);
        std::ranges::transform(values, exponents, values.begin(), whole_power);
        charge();
        std::memcpy(operation.write("result", *call.dst.place, dst.bytes), values.data(), dst.bytes);
        return;
    }
    auto values = load(operation, "source", call.first, row);
    const auto others = load(operation, "second source", call.second, row);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = facts.compute(values[i], others[i], call.parameter);
    charge();
    store(operation, "result", call.dst, row, values);
}

void arange(const Operand& dst, double first, double step, std::int32_t count) {
    const Operation operation("Arange", Pipe::Vector);
    if (count <= 0) fault("shape", text_of("Arange was given a count of ", count), "Pass at least 1");
    const std::uint64_t bytes = bytes_of(one_row(count), dst.type);
    char* data = operation.write("result", *dst.place, bytes);
    for (std::int32_t i = 0; i < count; ++i, data += size_of(dst.type)) {
        const double exact = first + i * step;
        const auto value = static_cast<float>(exact);
        if (dst.type == Type::Int32)
            *reinterpret_cast<std::int32_t*>(data) =
                static_cast<std::int32_t>(static_cast<std::int64_t>(exact));
        else
            narrow(dst.type, &value, data, 1);
    }
    operation.charge_vector(8 + static_cast<double>(bytes) / 256, 1,
                            bytes);  // each repeat builds on the last
}

}  // namespace evokernel_emu::library
