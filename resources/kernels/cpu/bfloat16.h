#pragma once

// The upper half of a float32, rounded to the nearest even.
struct BFloat16 {
    uint16_t bits;

    explicit BFloat16(float value) {
        const auto wide = __builtin_bit_cast(uint32_t, value);
        bits = value != value ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
    }
    operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
};
