#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstring>

// The bounds-checking C functions that Huawei's host code uses.

using errno_t = int;
#define EOK 0  // NOLINT(modernize-macro-to-enum): host code asks #ifndef

inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    if (dest == nullptr || src == nullptr || count > destMax) return -1;
    std::memmove(dest, src, count);
    return EOK;
}

inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    return memcpy_s(dest, destMax, src, count);
}

inline errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
    if (dest == nullptr || count > destMax) return -1;
    std::memset(dest, c, count);
    return EOK;
}

inline errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
    return memcpy_s(dest, destMax, src, std::strlen(src) + 1);
}

inline int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list arguments) {
    const size_t room = count < destMax ? count + 1 : destMax;
    const int length = std::vsnprintf(dest, room, format, arguments);
    return static_cast<size_t>(length) < room ? length : -1;
}

template <class... Arguments>
int sprintf_s(char* dest, size_t destMax, const char* format, Arguments... arguments) {
    const int length = std::snprintf(dest, destMax, format, arguments...);
    return static_cast<size_t>(length) < destMax ? length : -1;
}

template <class... Arguments>
int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, Arguments... arguments) {
    return sprintf_s(dest, count < destMax ? count + 1 : destMax, format, arguments...);
}
