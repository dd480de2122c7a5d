#pragma once

// One element at a time, in the words that the vector form uses.
constexpr int kLanes = 1;
using Vec = float;
using Bits = int32_t;
using Whole = int;
constexpr Whole kWhole = 1;

INLINE Vec splat(float value) { return value; }
INLINE Bits bits_of(Vec x) { return __builtin_bit_cast(Bits, x); }
INLINE Vec from_bits(Bits x) { return __builtin_bit_cast(Vec, x); }
INLINE Vec to_float(Bits x) { return static_cast<float>(x); }
INLINE Vec square_root(Vec x) { return __builtin_sqrtf(x); }
INLINE float lane_of(Vec x, int) { return x; }
INLINE Vec count_from(float first, float) { return first; }
INLINE Vec first_lanes(Vec x, int, float) { return x; }

template <class T> INLINE Vec load(const T* from, int) { return static_cast<float>(*from); }
template <class T> INLINE Vec gather(const T* from, int64_t, int) { return static_cast<float>(*from); }
template <class T> INLINE void store(T* to, Vec x, int) { *to = static_cast<T>(x); }
template <class T> INLINE void scatter(T* to, int64_t, Vec x, int) { *to = static_cast<T>(x); }
template <class Element> INLINE Vec load_each(Element element, int) {
    return static_cast<float>(element(0));
}
template <class Element> INLINE void store_each(Element element, Vec x, int) {
    store(&element(0), x, 1);
}
template <class How> INLINE Vec across_lanes(Vec x) { return x; }
template <class How> INLINE Vec up_to_each_lane(Vec x) { return x; }
