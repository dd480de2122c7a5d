#pragma once

#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

// The small helpers of CANN's operator libraries. With a divisor of 0, each gives what it was given, or 0.
namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T x, T y) {
    return y == 0 ? x : x / y;
}

template <class T>
constexpr T CeilDiv(T x, T y) {
    return y == 0 ? x : (x + y - 1) / y;
}

template <class T>
constexpr T FloorAlign(T x, T align) {
    return FloorDiv(x, align) * align;
}

template <class T>
constexpr T CeilAlign(T x, T align) {
    return CeilDiv(x, align) * align;
}

inline bool IsUnknownRank(const gert::Shape& shape) {
    return shape.GetDimNum() == 1 && shape[0] == ge::UNKNOWN_DIM_NUM;
}
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

}  // namespace Ops::Base
