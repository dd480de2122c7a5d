#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {

void scale_columns(const Scaling& call) {
    const Operation operation(call.name, Pipe::Vector);
    const Rows& rows = call.rows;
    check_rows(operation, rows, call.src.type);
    auto values = load(operation, "source", call.src, rows);
    const auto scales = load(operation, "scale", call.scale, one_row(rows.width));
    const auto offsets = load(operation, "offset", call.offset, one_row(rows.width));
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = values[i] * scales[i % rows.width] + offsets[i % rows.width];
    const Rows result{rows.count, call.dst_pitch, rows.width};
    work_through(operation, {4, 5}, call.work,
                 {{call.src, bytes_of(rows, call.src.type)}, {call.dst, bytes_of(result, call.dst.type)}});
    store(operation, "result", call.dst, result, values);
}

}  // namespace evokernel_emu::library
