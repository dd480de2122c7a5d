#pragma once

// Vectors as wide as this machine's: AVX-512, AVX2, or SSE and NEON.
#define VECTORS
#if defined(VECTOR_LANES)
constexpr int kLanes = VECTOR_LANES;
#elif defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
#if !defined(VECTOR_LANES) && !defined(__clang__)  // whose builtins take other types
#if defined(__AVX512BW__) && defined(__AVX512VL__)
#define AVX512_BUILTINS
#elif defined(__AVX2__) && !defined(__AVX512F__)
#define AVX2_BUILTINS
#endif
#endif
using Vec [[gnu::vector_size(kLanes * 4)]] = float;
using Bits [[gnu::vector_size(kLanes * 4)]] = int32_t;
using Unaligned [[gnu::vector_size(kLanes * 4), gnu::aligned(4)]] = float;

// A count of lanes is either Whole or, for a loop's last few elements, an int.
constexpr struct Whole {
    constexpr operator int() const { return kLanes; }
} kWhole;

INLINE Vec splat(float value) { return value - Vec{}; }
INLINE Bits bits_of(Vec x) { return (Bits)x; }
INLINE Vec from_bits(Bits x) { return (Vec)x; }
INLINE Vec to_float(Bits x) { return __builtin_convertvector(x, Vec); }
INLINE float lane_of(Vec x, int lane) { return x[lane]; }
INLINE Vec square_root(Vec x) {
    Vec roots;
    for (int i = 0; i < kLanes; ++i) roots[i] = __builtin_sqrtf(x[i]);
    return roots;
}

// Lane i of the result is lane Pick(i) of a and b, counted through both.
template <auto Pick, int... Lane> INLINE Vec shuffle(Vec a, Vec b, std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(a, b, Pick(Lane)...);
}
template <auto Pick> INLINE Vec shuffle(Vec a, Vec b) {
    return shuffle<Pick>(a, b, std::make_integer_sequence<int, kLanes>{});
}
template <int... Lane> INLINE Bits lane_numbers(std::integer_sequence<int, Lane...>) {
    return Bits{Lane...};
}
INLINE Bits lane_numbers() { return lane_numbers(std::make_integer_sequence<int, kLanes>{}); }
INLINE Vec count_from(float first, float step) { return first + to_float(lane_numbers()) * step; }
INLINE Vec first_lanes(Vec x, int lanes, float others) {
    return lane_numbers() < lanes ? x : splat(others);
}

template <class Element> INLINE Vec load_each(Element element, int lanes) {
    Vec x{};
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) x[i] = i < lanes ? static_cast<float>(element(i)) : 0.0f;
    return x;
}
template <class Element> INLINE void store_each(Element element, Vec x, int lanes) {
    for (int i = 0; i < lanes; ++i)
        element(i) = static_cast<std::remove_reference_t<decltype(element(i))>>(x[i]);
}
template <class T> INLINE Vec load(const T* from, int lanes) {
    return load_each([&](int i) { return from[i]; }, lanes);
}
template <class T> INLINE void store(T* to, Vec x, int lanes) {
    store_each([&](int i) -> T& { return to[i]; }, x, lanes);
}
INLINE Vec load(const float* from, Whole) { return *reinterpret_cast<const Unaligned*>(from); }
INLINE void store(float* to, Vec x, Whole) { *reinterpret_cast<Unaligned*>(to) = x; }
template <class T>
    requires(std::is_integral_v<T> && sizeof(T) <= 4)
INLINE Vec load(const T* from, Whole) {
    using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] =
        std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    Narrow narrow;
    __builtin_memcpy(&narrow, from, sizeof narrow);
#if defined(AVX512_BUILTINS)  // GCC would widen bytes one at a time
    using Bytes [[gnu::vector_size(16)]] = char;
    if constexpr (sizeof(T) == 1) {
        return to_float(std::is_signed_v<T> ? __builtin_ia32_pmovsxbd512_mask((Bytes)narrow, Bits{}, -1)
                                            : __builtin_ia32_pmovzxbd512_mask((Bytes)narrow, Bits{}, -1));
    }
#elif defined(AVX2_BUILTINS)
    using Bytes [[gnu::vector_size(16)]] = char;
    using Two [[gnu::vector_size(16)]] = int64_t;
    if constexpr (sizeof(T) == 1) {
        const auto bytes = (Bytes)Two{(int64_t)narrow};
        return to_float(std::is_signed_v<T> ? __builtin_ia32_pmovsxbd256(bytes)
                                            : __builtin_ia32_pmovzxbd256(bytes));
    }
#endif
    return to_float(__builtin_convertvector(narrow, Bits));
}
template <class T>
    requires(std::is_integral_v<T> && sizeof(T) <= 4)
INLINE void store(T* to, Vec x, Whole) {
    using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] =
        std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    const Bits whole = __builtin_convertvector(x, Bits);
#if defined(AVX512_BUILTINS)
    using Bytes [[gnu::vector_size(16)]] = char;
    if constexpr (sizeof(T) == 1) {
        const Bytes bytes = __builtin_ia32_pmovdb512_mask(whole, Bytes{}, -1);
        __builtin_memcpy(to, &bytes, sizeof bytes);
        return;
    }
#endif
    const auto narrow = __builtin_convertvector(whole, Narrow);
    __builtin_memcpy(to, &narrow, sizeof narrow);
}
#if defined(__AVX512F__) && !defined(VECTOR_LANES)
INLINE Vec load(const float* from, int lanes) {
    return __builtin_ia32_loadups512_mask(from, Vec{}, (1 << lanes) - 1);
}
INLINE void store(float* to, Vec x, int lanes) {
    __builtin_ia32_storeups512_mask(to, x, (1 << lanes) - 1);
}
#elif defined(__AVX__) && !defined(VECTOR_LANES)
INLINE Vec load(const float* from, int lanes) {
    return __builtin_ia32_maskloadps256(reinterpret_cast<const Vec*>(from), lane_numbers() < lanes);
}
#endif

constexpr int reversed_lane(int i) { return kLanes - 1 - i; }
constexpr int every_other_lane(int i) { return 2 * i < kLanes ? 2 * i : 2 * i + 1; }

template <class T, class Lanes> INLINE Vec gather(const T* from, int64_t stride, Lanes lanes) {
    if (stride == 1) return load(from, lanes);
    if constexpr (std::is_same_v<Lanes, Whole>) {
        // The second load stops at the last element that is wanted.
        if (stride == 2) return shuffle<every_other_lane>(load(from, lanes), load(from + kLanes - 1, lanes));
        if (stride == -1) return shuffle<reversed_lane>(load(from + 1 - kLanes, lanes), Vec{});
    }
    return load_each([&](int i) { return from[i * stride]; }, lanes);
}
template <class T> INLINE void scatter(T* to, int64_t stride, Vec x, int lanes) {
    store_each([&](int i) -> T& { return to[i * stride]; }, x, lanes);
}

// Combines all the lanes, and gives the result in each.
template <int Distance> constexpr int partner_lane(int i) { return i ^ Distance; }
template <class How, int Distance = kLanes / 2> INLINE Vec across_lanes(Vec x) {
    if constexpr (Distance == 0)
        return x;
    else
        return across_lanes<How, Distance / 2>(How::combine(x, shuffle<partner_lane<Distance>>(x, x)));
}

// Gives each lane the combination of those up to it.
template <int Distance> constexpr int earlier_lane(int i) { return i < Distance ? kLanes : i - Distance; }
template <class How, int Distance = 1> INLINE Vec up_to_each_lane(Vec x) {
    if constexpr (Distance == kLanes)
        return x;
    else
        return up_to_each_lane<How, 2 * Distance>(
            How::combine(shuffle<earlier_lane<Distance>>(x, splat(How::kIdentity)), x));
}
