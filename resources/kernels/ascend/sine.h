#pragma once

#include "ascend/exceeds.h"
#include "math/sine.h"

// The reference promises Sin and Cos only up to 65504, so the scalar unit does any angles beyond.
template <bool kIsCosine> INLINE void sines(const Tile& to, const Tile& x, const Tile& work, int32_t count) {
    constexpr float kLargest = 65504.0f;
    Abs(to, x, count);
    const bool has_far_angles = exceeds(to, kLargest, work, count);
    if constexpr (kIsCosine) Cos(to, x, work.ReinterpretCast<uint8_t>(), count);
    if constexpr (!kIsCosine) Sin(to, x, work.ReinterpretCast<uint8_t>(), count);
    for (int32_t i = 0; has_far_angles && i < count; ++i) {
        const float angle = x.GetValue(i);
        if (absolute(angle) > kLargest) to.SetValue(i, far_sine(angle, kIsCosine ? 0.5f : 0.0f));
    }
}
