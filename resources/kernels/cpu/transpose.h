#pragma once

// Interleaves the first or the second halves of each group of four lanes.
template <int Half> constexpr int zipped_lane(int i) {
    return i / 4 * 4 + 2 * Half + i % 4 / 2 + i % 2 * kLanes;
}

// Exchanges blocks of lanes between two vectors.
template <int Width> constexpr int first_blocks(int i) { return i & Width ? i - Width + kLanes : i; }
template <int Width> constexpr int second_blocks(int i) { return i & Width ? i + kLanes : i + Width; }

template <int Width> INLINE void exchange_blocks(Vec (&rows)[kLanes]) {
    if constexpr (Width < kLanes) {
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) {
            if (i & Width) continue;
            const Vec a = rows[i], b = rows[i + Width];
            rows[i] = shuffle<first_blocks<Width>>(a, b);
            rows[i + Width] = shuffle<second_blocks<Width>>(a, b);
        }
        exchange_blocks<2 * Width>(rows);
    }
}

INLINE void transpose(Vec (&rows)[kLanes]) {
#pragma GCC unroll 8
    for (int round = 0; round < kLanes / 2; ++round) {  // twice for each four rows
        Vec* four = rows + round / 2 * 4;
        const Vec a = four[0], b = four[1], c = four[2], d = four[3];
        four[0] = shuffle<zipped_lane<0>>(a, c), four[1] = shuffle<zipped_lane<1>>(a, c);
        four[2] = shuffle<zipped_lane<0>>(b, d), four[3] = shuffle<zipped_lane<1>>(b, d);
    }
    exchange_blocks<4>(rows);
}

struct Range {
    int64_t first, count;
};

// compute(i, j, lanes) gives a vector along i, and write(i, j, vector, lanes) takes one along j.
template <class Compute, class Write>
INLINE void transpose_block(Range read, Range written, Compute compute, Write write) {
    cover<1>(read.count, [&](int64_t i, auto read_lanes) {
        cover<1>(written.count, [&](int64_t j, auto written_lanes) {
            Vec square[kLanes];
            for (int r = 0; r < kLanes; ++r)
                square[r] =
                    r < written_lanes ? compute(read.first + i, written.first + j + r, read_lanes) : Vec{};
            transpose(square);
#pragma GCC unroll 16
            for (int r = 0; r < kLanes; ++r) {
                if (r < read_lanes) write(read.first + i + r, written.first + j, square[r], written_lanes);
            }
        });
    });
}
