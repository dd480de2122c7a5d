#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#define INLINE [[gnu::always_inline]] static inline

constexpr int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
