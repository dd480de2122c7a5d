#pragma once

// A sum drifts once its terms are much smaller than it is. So they go into `recent`, which now and then moves
// to `total` all that fits there, and keeps the rest.
template <class T> INLINE void carry_over(T& total, T& recent) {
    const T both = total + recent;
    const T moved = both - both == 0 ? both : total;  // an infinity or a NaN stays where it is
    recent -= moved - total;
    total = moved;
}
constexpr uint32_t kTermsBetweenCarries = 64;
