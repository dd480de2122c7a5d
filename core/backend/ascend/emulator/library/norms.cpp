#include <cmath>
#include <numeric>

#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {

void normalise(const Norm& call) {
    const bool is_rms = call.kind == Norm::Kind::Rms;
    const Operation operation(is_rms ? "RmsNorm" : "LayerNorm", Pipe::Vector);
    const Rows& rows = call.rows;
    check_rows(operation, rows, call.src.type);
    const Rows one = one_row(rows.width);
    const Extent src{call.src, bytes_of(rows, call.src.type)};
    const Extent dst{call.dst, src.bytes};
    const Extent gamma{call.gamma, bytes_of(one, call.gamma.type)};
    if (overlap(dst, gamma) || (call.kind == Norm::Kind::WithRstd && overlap(dst, src))) {
        fault("overlap", text_of(operation.call(), "'s result overlaps one of its inputs"),
              "Write the result to another tensor");
    }

    auto values = load(operation, "source", call.src, rows);
    const auto scale =
        load(operation, "gamma", call.gamma.place != nullptr ? call.gamma : Operand{.scalar = 1}, one);
    const auto shift = load(operation, "beta", call.beta, one);
    std::vector<float> means(rows.count);
    std::vector<float> spreads(rows.count);
    for (std::size_t index = 0; index < rows.count; ++index) {
        const auto row = std::span(values).subspan(index * rows.width, rows.width);
        if (!is_rms)
            means[index] = static_cast<float>(std::accumulate(row.begin(), row.end(), 0.0) / rows.width);
        double squares = 0;
        for (float& value : row) {
            value -= means[index];
            squares += value * value;
        }
        const auto variance = static_cast<float>(squares / rows.width);
        const float inverse = 1 / std::sqrt(variance + call.epsilon);
        for (std::size_t i = 0; i < row.size(); ++i) row[i] = row[i] * inverse * scale[i] + shift[i];
        spreads[index] = call.kind == Norm::Kind::WithRstd ? inverse : variance;
    }

    // Each row has its own reductions and its own scaling.
    Cost cost = is_rms ? Cost{5 + 3.0 * rows.count, 8} : Cost{8 + 6.0 * rows.count, 15};
    if (call.src.type == Type::Half)
        cost.cycles_per_repeat = 2 * cost.cycles_per_repeat + 4;  // done in float
    work_through(operation, cost, call.work, {src, dst, gamma});
    store(operation, "result", call.dst, rows, values);
    store(operation, "mean", call.mean, one_row(rows.count), means);
    store(operation, "variance", call.spread, one_row(rows.count), spreads);
}

}  // namespace evokernel_emu::library
