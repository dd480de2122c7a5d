#pragma once

// Calls body(index, lanes) over [0, count), a vector at a time.
template <int Unroll, class Body> INLINE void sweep(int64_t count, Body body) {
    int64_t i = 0;
    for (; i + Unroll * kLanes <= count; i += Unroll * kLanes) {
#pragma GCC unroll 8
        for (int u = 0; u < Unroll; ++u) body(i + u * kLanes, kWhole);
    }
    for (; i + kLanes <= count; i += kLanes) body(i, kWhole);
    if (i < count) body(i, static_cast<int>(count - i));
}

// The same for a body that may be repeated: the last vector overlaps the one before, rather than being
// partial.
template <int Unroll, class Body> INLINE void cover(int64_t count, Body body) {
    if constexpr (kLanes == 1) return sweep<Unroll>(count, body);
    if (count < kLanes) return body(0, static_cast<int>(count));
    int64_t i = 0;
    for (; Unroll > 1 && i + Unroll * kLanes <= count; i += Unroll * kLanes) {
#pragma GCC unroll 8
        for (int u = 0; u < Unroll; ++u) body(i + u * kLanes, kWhole);
    }
    for (; i < count; i += kLanes) body(least(i, count - kLanes), kWhole);
}
