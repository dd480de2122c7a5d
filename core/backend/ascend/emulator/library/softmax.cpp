#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {
namespace {

using Kind = Softmax::Kind;

constexpr const char* kNames[] = {"SoftMax", "SimpleSoftMax", "LogSoftMax", "SoftmaxFlashV2"};
constexpr Cost kCosts[] = {{12, 14}, {3, 8}, {14, 17}, {14, 11}};

// A row's statistic fills a block, so that it can be an operand with a block stride of zero.
std::uint32_t block_length(const Operand& tensor, bool is_packed) {
    return is_packed ? 1 : kBlockBytes / size_of(tensor.type);
}

std::vector<float> load_statistic(const Operation& operation, const char* name, const Operand& tensor,
                                  std::uint32_t rows, bool is_packed) {
    return load(operation, name, tensor, {rows, block_length(tensor, is_packed), 1});
}

void store_statistic(const Operation& operation, const char* name, const Operand& tensor,
                     std::span<const float> values, bool is_packed) {
    std::vector<float> blocks;
    for (const float value : values) blocks.insert(blocks.end(), block_length(tensor, is_packed), value);
    store(operation, name, tensor, one_row(blocks.size()), blocks);
}

}  // namespace

void softmax(const Softmax& call) {
    const Operation operation(kNames[static_cast<int>(call.kind)], Pipe::Vector);
    if (call.is_nz) not_emulated(text_of(operation.call(), " in the NZ format"));
    const Rows& rows = call.rows;
    check_rows(operation, rows, call.src.type);

    auto values = load(operation, "source", call.src, rows);
    const bool is_simple = call.kind == Kind::Simple;
    const bool is_update = call.old_max.place != nullptr;
    auto sums =
        load_statistic(operation, "sum", is_simple ? call.sum : call.old_sum, rows.count, call.is_packed);
    auto maxima =
        load_statistic(operation, "max", is_simple ? call.max : call.old_max, rows.count, call.is_packed);
    std::vector<float> rescales(rows.count);

    for (std::size_t index = 0; index < rows.count; ++index) {
        const auto row = std::span(values).subspan(index * rows.width, rows.width);
        float& max = maxima[index];
        if (!is_simple) {
            const float highest = is_update ? std::max(max, std::ranges::max(row)) : std::ranges::max(row);
            rescales[index] = is_update ? std::exp(max - highest) : 0;
            max = highest;
        }
        double total = sums[index] * rescales[index];
        for (float& value : row) total += value = std::exp(value - max);
        if (!is_simple) sums[index] = static_cast<float>(total);
        if (call.kind == Kind::Flash) continue;
        for (float& value : row) value /= sums[index];
        // The real LogSoftMax takes the decimal logarithm.
        if (call.kind == Kind::Log) std::ranges::transform(row, row.begin(), log10f);
    }

    const std::uint64_t bytes = bytes_of(rows, call.src.type);
    Cost cost = kCosts[static_cast<int>(call.kind)];
    if (call.src.type == Type::Half)
        cost = {cost.calls + 2, 2 * cost.cycles_per_repeat + 4};  // done in float
    work_through(operation, cost, call.work, {{call.src, bytes}, {call.dst, bytes}});
    store(operation, "result", call.dst, rows, values);
    if (is_simple) return;
    store_statistic(operation, "sum", call.sum, sums, call.is_packed);
    store_statistic(operation, "max", call.max, maxima, call.is_packed);
    store_statistic(operation, "expMax", call.rescale, rescales, call.is_packed);
}

bool adjust_softmax(const Rows& rows, bool is_packed, const Operand& result, const Operand& max,
                    std::uint32_t from, float to) {
    const Operation operation("AdjustSoftMaxRes", Pipe::Vector);
    check_rows(operation, rows, result.type);
    const float wanted = max.type == Type::Half
                             ? static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(from)))
                             : std::bit_cast<float>(from);
    const auto maxima = load_statistic(operation, "max", max, rows.count, is_packed);
    const bool has_any = std::ranges::count(maxima, wanted) > 0;
    work_through(operation, {4, 1}, {}, {{result, has_any ? bytes_of(rows, result.type) : kBlockBytes}});
    if (!has_any) return false;
    auto values = load(operation, "result", result, rows);
    for (std::size_t row = 0; row < rows.count; ++row) {
        if (maxima[row] == wanted)
            std::ranges::fill(std::span(values).subspan(row * rows.width, rows.width), to);
    }
    store(operation, "result", result, rows, values);
    return true;
}

void softmax_gradient(const Rows& rows, bool sums_only, const Operand& work, const Operand& dst,
                      const Operand& gradient, const Operand& src) {
    const Operation operation("SoftmaxGrad", Pipe::Vector);
    check_rows(operation, rows, src.type);
    auto values = load(operation, "source", src, rows);
    const auto slopes = load(operation, "gradient", gradient, rows);
    std::vector<float> sums(rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
        const auto first = row * rows.width;
        sums[row] = static_cast<float>(
            std::inner_product(&values[first], &values[first] + rows.width, &slopes[first], 0.0));
        for (std::size_t i = first; i < first + rows.width; ++i) values[i] *= slopes[i] - sums[row];
    }
    work_through(operation, {8, 12}, work, {{src, bytes_of(rows, src.type)}});
    if (sums_only) return store_statistic(operation, "result", dst, sums, false);
    store(operation, "result", dst, rows, values);
}

}  // namespace evokernel_emu::library
