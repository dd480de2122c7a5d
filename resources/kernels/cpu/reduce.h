#pragma once

#include "math/carry_over.h"
#include "math/reductions.h"

// Combines term(index, lanes) over [0, count), and gives the result in every lane.
// Unroll running values hide the latency of each combination; short blocks keep long sums accurate.
template <class How, int Unroll, class Term> INLINE Vec reduce(int64_t count, Term term) {
    constexpr int64_t kStep = Unroll * kLanes;
    const int64_t whole = count / kStep * kStep;
    const bool carries = How::kIdentity == 0 && count > 16 * 256 * kStep;
    Vec total = splat(How::kIdentity), carried{};
    for (int64_t block = 0; block < whole; block += 256 * kStep) {
        Vec running[Unroll];
        for (Vec& value : running) value = splat(How::kIdentity);
        for (int64_t i = block; i < least(block + 256 * kStep, whole); i += kStep) {
#pragma GCC unroll 8
            for (int u = 0; u < Unroll; ++u)
                running[u] = How::combine(running[u], term(i + u * kLanes, kWhole));
        }
        for (const Vec value : running) total = How::combine(total, value);
        if (carries) carry_over(carried, total);
    }
    sweep<1>(count - whole, [&](int64_t i, auto lanes) {
        total = How::combine(total, first_lanes(term(whole + i, lanes), lanes, How::kIdentity));
    });
    return across_lanes<How>(carries ? carried + total : total);
}
