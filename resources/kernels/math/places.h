#pragma once

// An index that is looked up stays within its axis, whatever it is.
INLINE int64_t within(int64_t index, int64_t extent) {
    return uint64_t(index) < uint64_t(extent) ? index : extent - 1;
}
INLINE int64_t from_either_end(int64_t index, int64_t extent) {
    return within(index + (index >> 63 & extent), extent);
}
INLINE bool is_inside(int64_t position, int64_t extent) {
    return uint64_t(position) < uint64_t(extent);
}
