#pragma once

#include "ascend/scalar.h"

// A block is a cube core and two vector cores. They hand tiles over through slots in global memory, two to a
// block, and a flag says when one is ready.

INLINE int64_t mixed_block() {
    if ASCEND_IS_AIV {
        return GetBlockIdx() / 2;
    }
    return GetBlockIdx();
}

INLINE void tell_vector_cores(uint16_t flag) { CrossCoreSetFlag<2, PIPE_FIX>(flag); }

// Once all its copies so far have ended, in and out.
INLINE void tell_cube(uint16_t flag) {
    const auto event = GetTPipePtr()->FetchEventID(HardEvent::MTE2_MTE3);
    SetFlag<HardEvent::MTE2_MTE3>(event);
    WaitFlag<HardEvent::MTE2_MTE3>(event);
    CrossCoreSetFlag<2, PIPE_MTE3>(flag);
}

// This vector core's half of a block's rows.
struct Share {
    int32_t first, rows;

    __aicore__ inline explicit Share(int32_t all) {
        const int32_t most = (all + 1) / 2;
        first = GetSubBlockIdx() == 0 ? 0 : most;
        rows = least(most, all - first);
    }
};
