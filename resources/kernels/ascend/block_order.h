#pragma once

#include "ascend/scalar.h"

struct BlockPlace {
    int64_t batch, row, column;  // in blocks
};

// A band of rows stays in L2 while the columns pass by, a few at a time. So the cores that work at one moment
// share most of what they read, but too few of them read one address to queue for it.
template <int64_t kBand> INLINE BlockPlace place_of_block(int64_t item, int64_t down, int64_t across) {
    constexpr int64_t kGroup = 6;
    const int64_t in_matrix = item % (down * across), top = in_matrix / (kBand * across) * kBand;
    const int64_t in_band = in_matrix - top * across, height = least(kBand, down - top);
    const int64_t left = in_band / (height * kGroup) * kGroup, in_group = in_band - left * height;
    const int64_t width = least(kGroup, across - left);
    return BlockPlace{item / (down * across), top + in_group / width, left + in_group % width};
}
