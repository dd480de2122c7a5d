#pragma once

#include "ascend/tiles.h"

// Whether any of the values is above `limit`, or perhaps a NaN. It waits for the vector unit.
INLINE bool exceeds(const Tile& values, float limit, const Tile& work, int32_t count) {
    ReduceMax(work, values, work[8], count);
    return !(work.GetValue(0) <= limit);
}
