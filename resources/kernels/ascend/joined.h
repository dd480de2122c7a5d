#pragma once

#include "ascend/scalar.h"

// Another core may have written them since this one read them.
INLINE void forget_cached_numbers() {
    GlobalTensor<uint64_t> any;
    DataCacheCleanAndInvalid<uint64_t, CacheLine::ENTIRE_DATA_CACHE>(any);
}

// On the host.
static inline uint32_t most_blocks(uint32_t a, uint32_t b) { return a > b ? a : b; }
