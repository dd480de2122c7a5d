#pragma once

#include "emu/types.h"

/// The entry points of the emulator's cube unit. A fractal is 16 rows of 32 bytes.
namespace evokernel_emu {

/// Distances are in fractals, or in squares where those are turned.
struct FractalLoad {
    enum class Turn : uint8_t { None, Squares };

    const char* name;
    uint32_t element_bytes;
    Turn turn;
    int64_t start;
    int64_t repeats;
    int64_t source_stride;
    int64_t gap;            ///< after a repeat's first fractal
    int64_t inner_gap = 0;  ///< between the two fractals of a square
};
void load_fractals(const Local& to, const Local& from, const FractalLoad& load);
void load_fractals(const Local& to, const void* from, bool bypasses_l2, const FractalLoad& load);

/// An image in L1, in blocks of channels.
struct Image {
    int32_t height = 0;
    int32_t width = 0;
    uint8_t padding[4] = {};  ///< left, right, top, bottom
};

/// A rectangle of the matrix that has a row for each place of a window on an image.
struct WindowLoad {
    struct Axis {
        int32_t size;
        int32_t stride;
        int32_t dilation;
    };

    uint32_t element_bytes;
    Axis down;
    Axis across;
    int32_t channels;
    int32_t first_row;
    int32_t rows;
    int32_t first_column;
    int32_t columns;
    bool is_turned;
};
void set_image(const Image& image);
void set_image_padding(uint64_t value);
void load_windows(const Local& to, const Local& from, const WindowLoad& load);

/// `pattern` has 32 bits. The length and the gap are in blocks in L1, and in fractals in L0.
void fill_cube_memory(const Local& to, uint32_t repeats, uint32_t length, uint32_t gap, uint32_t pattern);

struct Product {
    enum class Start : uint8_t { Zero, Sums, Bias };

    Type type;
    Local sums;
    Local left;
    Local right;
    Local bias;
    uint32_t m;
    uint32_t n;
    uint32_t k;
    Start start;
    uint8_t unit_flag;
    bool pads_depth;  ///< a row of floats is whole pairs of fractals
};
void multiply(const Product& product);
void set_hf32(bool is_on);

/// What moves sums out of L0C. Strides are as Fixpipe has them.
struct SumsTransfer {
    enum class Scale : uint8_t { None, Scalar, Columns };

    Type from;
    Type to;
    bool is_by_rows;
    bool splits_channels;
    bool has_relu;
    uint8_t unit_flag;
    Scale scale;
    uint32_t rows;
    uint32_t columns;
    uint32_t source_stride;
    uint32_t target_stride;
};
void set_sums_matrices(uint32_t count, uint32_t source_stride, uint32_t target_stride);
void set_sums_scale(uint64_t word);
void set_sums_scales(const Local& words);
void store_sums(void* to, bool bypasses_l2, const Local& from, const SumsTransfer& transfer);
void store_sums(const Local& to, const Local& from, const SumsTransfer& transfer);

}  // namespace evokernel_emu
