#pragma once

#include "math/carry_over.h"

// What a tile's running sums have carried over, so that they do not drift.
template <int Width> struct LongSums {
    alignas(64) float totals[Width] = {};
    uint32_t terms = 0;

    void count_term(float* recent) {
        if (++terms % kTermsBetweenCarries != 0) return;
        for (int i = 0; i < Width; ++i) carry_over(totals[i], recent[i]);
    }
    void add_to(float* recent) const {
        for (int i = 0; i < Width; ++i) recent[i] += totals[i];
    }
};
