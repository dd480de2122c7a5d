#pragma once

#include "ascend/exceeds.h"
#include "math/remainder.h"

// As remainder_of does it, since Fmod rounds its quotient. The scalar unit does the large quotients.
INLINE void remainders(const Tile& to, const Tile& dividend, const Tile& divisor, const Tile& a,
                             const Tile& b, const Tile& part, const Tile& rest,
                             const LocalTensor<uint8_t>& mask, int32_t count) {
    constexpr SELMODE kEither = SELMODE::VSEL_TENSOR_TENSOR_MODE;
    Abs(a, dividend, count);
    Abs(b, divisor, count);
    Muls(part, b, 4096.0f, count);
    Compare(mask, part, a, CMPMODE::LT, whole_repeats(count));
    Select(part, mask, b, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    const bool has_large_quotients = exceeds(part, 0.0f, rest, count);

    Div(to, a, b, count);
    Cast(to, to, RoundMode::CAST_FLOOR, count);
    ShiftRight(part.ReinterpretCast<int32_t>(), b.ReinterpretCast<int32_t>(), 12, count);
    ShiftLeft(part.ReinterpretCast<int32_t>(), part.ReinterpretCast<int32_t>(), 12, count);
    Mul(rest, to, part, count);
    Sub(rest, a, rest, count);
    Sub(part, b, part, count);
    Mul(part, to, part, count);
    Sub(rest, rest, part, count);
    Add(part, rest, b, count);
    CompareScalar(mask, rest, 0.0f, CMPMODE::LT, whole_repeats(count));
    Select(rest, mask, part, rest, kEither, count);
    Compare(mask, a, b, CMPMODE::LT, whole_repeats(count));
    Select(rest, mask, a, rest, kEither, count);
    for (int32_t i = 0; has_large_quotients && i < count; ++i) {
        const float above = a.GetValue(i), below = b.GetValue(i);
        if (above > below * 4096.0f) rest.SetValue(i, far_remainder(above, below));
    }
    Muls(part, rest, -1.0f, count);
    CompareScalar(mask, dividend, 0.0f, CMPMODE::LT, whole_repeats(count));
    Select(to, mask, part, rest, kEither, count);
}
