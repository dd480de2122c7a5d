#pragma once

#include "ascend/combine.h"

// No call divides by a number, or takes one first. So the number fills one block, which every repeat reads
// again.
template <By kBy>
INLINE void with_number(const Tile& to, float a, const Tile& b, const Tile& block, int32_t count) {
    Duplicate(block, a, 8);
    broadcast<kBy, Column, Whole>(to, block, b, one_line(count));
}

template <By kBy>
INLINE void with_number(const Tile& to, const Tile& a, float b, const Tile& block, int32_t count) {
    Duplicate(block, b, 8);
    broadcast<kBy, Whole, Column>(to, a, block, one_line(count));
}
