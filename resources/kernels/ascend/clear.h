#pragma once

#include "ascend/tiles.h"

// Calls run over the gaps between a tile's lines, so those start as zeros and not as another kernel's data.
INLINE void clear(const Tile& tile) {
    Duplicate(tile, 0.0f, int32_t(tile.GetSize()));
}

template <int32_t kBuffers, class Queue> INLINE void clear_queue(Queue& queue) {
    Tile tile = queue.template AllocTensor<float>();
    clear(tile);
    if constexpr (kBuffers > 1) clear_queue<kBuffers - 1>(queue);
    queue.FreeTensor(tile);
}
