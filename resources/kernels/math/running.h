#pragma once

#include "math/carry_over.h"
#include "math/reductions.h"

// A reduction of any length, a term at a time.
template <class How> struct Running {
    Vec recent = Vec{} + How::kIdentity;
    Vec total{};  // of a sum
    uint32_t terms = 0;
};

template <class How> INLINE void take(Running<How>& running, Vec term) {
    running.recent = How::combine(running.recent, term);
    if (How::kIdentity == 0 && ++running.terms % kTermsBetweenCarries == 0)
        carry_over(running.total, running.recent);
}

// The result so far, or as it would be with `more`.
template <class How> INLINE Vec result_of(const Running<How>& running) {
    return How::kIdentity == 0 ? running.total + running.recent : running.recent;
}
template <class How> INLINE Vec result_of(Running<How> running, Vec more) {
    running.recent = How::combine(running.recent, more);
    return result_of(running);
}
