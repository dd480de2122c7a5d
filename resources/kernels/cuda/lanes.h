#pragma once

// Neighbouring elements, which move in accesses of up to 16 bytes. Their address must be aligned likewise.
template <int Width, class T = float> struct alignas(Width * sizeof(T) < 16 ? Width * sizeof(T) : 16) Lanes {
    T values[Width];

    __device__ T& operator[](int lane) { return values[lane]; }
    __device__ const T& operator[](int lane) const { return values[lane]; }
};

template <int Width> INLINE Lanes<Width> filled(float value) {
    Lanes<Width> result;
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) result[lane] = value;
    return result;
}

template <class To, int Width, class From> INLINE Lanes<Width, To> converted(const Lanes<Width, From>& from) {
    if constexpr (std::is_same_v<To, From>) {
        return from;
    } else {
        Lanes<Width, To> result;
#pragma unroll
        for (int lane = 0; lane < Width; ++lane)
            result[lane] = static_cast<To>(static_cast<float>(from[lane]));
        return result;
    }
}

template <int Width, class T> INLINE Lanes<Width, T>& lanes_at(const T* place) {
    return *reinterpret_cast<Lanes<Width, T>*>(const_cast<T*>(place));
}

template <int Width, class T> INLINE Lanes<Width> load(const T* from) {
    const Lanes<Width, T> raw = lanes_at<Width>(from);
    return converted<float>(raw);
}

template <int Width, class T, class From> INLINE void store(T* to, const Lanes<Width, From>& values) {
    lanes_at<Width>(to) = converted<T>(values);
}

// One lane is a plain number.
template <int Width> INLINE auto plain(const Lanes<Width>& values) {
    if constexpr (Width == 1)
        return values[0];
    else
        return values;
}
