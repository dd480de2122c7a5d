#pragma once

#include "ascend/tiles.h"

// There is no Cast between float and the 8-bit types, so those go through half.
template <class T>
INLINE void widen(const Tile& to, const LocalTensor<T>& from, const Tile& work, int32_t count) {
    Cast(work.ReinterpretCast<half>(), from, RoundMode::CAST_NONE, count);
    Cast(to, work.ReinterpretCast<half>(), RoundMode::CAST_NONE, count);
}

template <class T>
INLINE void narrow(const LocalTensor<T>& to, const Tile& from, const Tile& work, int32_t count) {
    Cast(work.ReinterpretCast<half>(), from, RoundMode::CAST_RINT, count);
    Cast(to, work.ReinterpretCast<half>(), RoundMode::CAST_RINT, count);
}
