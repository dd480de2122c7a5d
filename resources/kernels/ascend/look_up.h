#pragma once

#include "ascend/tiles.h"

// Takes `table[places]`. The gaps between lines hold any number, so the places are kept within `size`.
INLINE void look_up(const Tile& to, const Tile& table, int32_t size, const Tile& places,
                          const Tile& work, int32_t count) {
    const LocalTensor<int32_t> offsets = work.ReinterpretCast<int32_t>();
    Cast(offsets, places, RoundMode::CAST_RINT, count);
    Maxs(offsets, offsets, 0, count);
    Mins(offsets, offsets, size - 1, count);
    Muls(offsets, offsets, int32_t(sizeof(float)), count);
    Gather(to, table, work.ReinterpretCast<uint32_t>(), 0, count);
}
