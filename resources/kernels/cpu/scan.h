#pragma once

#include "math/reductions.h"

// Running combinations along a row, a vector at a time.
template <class How> struct Scan {
    Vec so_far = splat(How::kIdentity);

    Vec next(Vec terms) {
        const Vec within = up_to_each_lane<How>(terms);
        const Vec results = How::combine(so_far, within);
        so_far = How::combine(so_far, splat(lane_of(within, kLanes - 1)));
        return results;
    }
};
