#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {
namespace {

double combine(Fold fold, double so_far, double value) {
    switch (fold) {
        case Fold::Sum:
        case Fold::Mean: return so_far + value;
        case Fold::Prod: return so_far * value;
        case Fold::Max:
        case Fold::Any: return std::isnan(value) ? value : std::max(so_far, value);
        default: return std::isnan(value) ? value : std::min(so_far, value);
    }
}

}  // namespace

void reduce_rows(const Reduction& call) {
    const Operation operation(call.name, Pipe::Vector);
    const Rows& rows = call.rows;
    check_rows(operation, rows, call.src.type);
    const auto values = load(operation, "source", call.src, rows);

    const std::uint32_t terms = call.along_rows ? rows.width : rows.count;
    std::vector<float> results(values.size() / terms);
    const std::size_t step = call.along_rows ? 1 : rows.width;
    for (std::size_t index = 0; index < results.size(); ++index) {
        const float* first = &values[call.along_rows ? index * rows.width : index];
        double result = *first;
        for (std::size_t term = 1; term < terms; ++term)
            result = combine(call.fold, result, first[term * step]);
        results[index] = static_cast<float>(call.fold == Fold::Mean ? result / terms : result);
    }

    // The tile is halved again and again; along rows, the last repeat of each is then reduced within itself.
    const Extent src{call.src, bytes_of(rows, call.src.type)};
    const double repeats = std::ceil(static_cast<double>(src.bytes) / 256);
    const Cost cost{1 + std::log2(terms), 2 + (call.along_rows ? 7 * rows.count / repeats : 0)};
    if (call.reuses_source) {
        operation.clobber("source", *call.src.place, src.bytes);
        operation.charge_vector(cost.calls, cost.cycles_per_repeat, src.bytes);
    } else {
        work_through(operation, cost, call.work, {src});
    }
    store(operation, "result", call.dst, one_row(results.size()), results);
}

void cumulative_sum(const Rows& rows, bool along_rows, const Operand& work, const Operand& dst,
                    const Operand& last_row, const Operand& src) {
    const Operation operation("CumSum", Pipe::Vector);
    check_rows(operation, rows, src.type);
    auto values = load(operation, "source", src, rows);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (along_rows && i % rows.width != 0) values[i] += values[i - 1];
        if (!along_rows && i >= rows.width) values[i] += values[i - rows.width];
    }
    // One addition follows another; along rows, the tile is transposed before and after.
    const Cost cost = along_rows ? Cost{4.0 + rows.width, 10} : Cost{static_cast<double>(rows.count), 2};
    const std::uint64_t bytes = bytes_of(rows, src.type);
    work_through(operation, cost, work, {{src, bytes}, {dst, bytes}});
    store(operation, "result", dst, rows, values);
    store(operation, "last row", last_row, one_row(rows.width), std::span(values).last(rows.width));
}

void broadcast(int dimensions, int axis, const Operand& work, const Operand& dst,
               const std::uint32_t* dst_shape, const Operand& src, const std::uint32_t* src_shape) {
    const Operation operation("Broadcast", Pipe::Vector);
    const auto rows_of = [&](const std::uint32_t* shape) {
        return Rows{dimensions == 2 ? shape[0] : 1, shape[dimensions - 1], shape[dimensions - 1]};
    };
    const Rows from = rows_of(src_shape);
    const Rows to = rows_of(dst_shape);
    const bool repeats_rows = from.count != to.count;
    const bool repeats_elements = from.width != to.width;
    const bool is_one_element = from.count == 1 && from.width == 1;
    if (!is_one_element && ((repeats_rows && (from.count != 1 || axis != 0)) ||
                            (repeats_elements && (from.width != 1 || axis != 1)))) {
        fault("shape",
              text_of("Broadcast cannot take [", from.count, ", ", from.width, "] to [", to.count, ", ",
                      to.width, "] along axis ", axis),
              "The source's extent along the axis must be 1, and its other extent that of the result");
    }
    if (repeats_rows && !is_one_element) check_rows(operation, to, dst.type);

    const Extent source{src, bytes_of(from, src.type)};
    const Extent result{dst, bytes_of(to, dst.type)};
    // A row that is repeated from its own place is never overwritten with anything else.
    const bool is_in_place = !repeats_elements && src.place->data == dst.place->data;
    if (overlap(source, result) && !is_in_place)
        fault("overlap", "Broadcast's result overlaps its source", "Write the result to another tensor");
    const char* in = operation.read("source", *src.place, source.bytes);
    const std::size_t size = size_of(dst.type);
    const bool is_ragged = to.width * size % kBlockBytes != 0;  // then the padding has to be squeezed out
    work_through(operation, is_ragged ? Cost{5, 6} : Cost{2, 1.5}, work, {result, source});
    char* out = operation.write("result", *dst.place, result.bytes);
    for (std::size_t row = 0; row < to.count; ++row) {
        const char* source_row = in + (repeats_rows ? 0 : row * from.width * size);
        for (std::size_t i = 0; i < to.width; ++i, out += size)
            std::memcpy(out, source_row + (repeats_elements ? 0 : i * size), size);
    }
}

}  // namespace evokernel_emu::library
