#pragma once

#include "math/running.h"

// Running combinations along a row, a vector at a time.
template <class How> struct Scan {
    Running<How> so_far;

    Vec next(Vec terms) {
        const Vec in_vector = up_to_each_lane<How>(terms);
        const Vec results = result_of(so_far, in_vector);
        take(so_far, splat(lane_of(in_vector, kLanes - 1)));
        return results;
    }
};
