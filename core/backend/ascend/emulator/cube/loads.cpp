#include <cstring>
#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_copy.h"

// What fills L0A and L0B.
namespace evokernel_emu {
namespace {

constexpr std::int64_t kSide = 16;
constexpr std::int64_t kFractal = kFractalBytes;

void check_operand_memory(const Operation& load, const Local& to) {
    if (to.space != Space::L0B) load.require("destination", to, Space::L0A);
    load.write("destination", to, 0, kFractalBytes);
}

void charge_load(const Operation& load, const Local& to, std::int64_t fractals, double slowdown = 1) {
    const double rate = to.space == Space::L0A ? costs::kLeftBytesPerCycle : costs::kRightBytesPerCycle;
    load.charge(costs::kCubeStart + slowdown * static_cast<double>(fractals * kFractal) / rate);
}

/// Where an element of a square lies in its fractals. Two of bytes lie one above the other, and two of floats
/// side by side.
std::int64_t place_in_square(std::int64_t row, std::int64_t column, std::int64_t size) {
    const auto width = kBlockBytes / size;
    return (column / width * kSide + row) * kBlockBytes + column % width * size;
}

void turn_square(char* to, const char* from, std::int64_t size) {
    const std::int64_t side = size == 1 ? 2 * kSide : kSide;
    for (std::int64_t row = 0; row < side; ++row) {
        for (std::int64_t column = 0; column < side; ++column)
            std::copy_n(from + place_in_square(row, column, size), size,
                        to + place_in_square(column, row, size));
    }
}

std::int64_t pieces(std::int64_t extent, std::int64_t piece) { return (extent + piece - 1) / piece; }

/// The matrix that has a row for each place of the window, and a column for each channel under it.
class Windows {
public:
    Windows(const Operation& load, const Local& image, const WindowLoad& how)
        : load_(load),
          source_(image),
          how_(how),
          image_(core().cube.image),
          across_(places(image_.width + image_.padding[0] + image_.padding[1], how.across)) {
        if (across_ <= 0)
            fault("shape", "LoadData's window is wider than its padded image",
                  "Check l1W, padList, filterW and strideW");
        for (std::uint32_t at = 0; at < kBlockBytes; at += how.element_bytes)
            std::memcpy(&padding_[at], &core().cube.image_padding, how.element_bytes);
    }

    /// The `number`th block of a row.
    const char* block(std::int64_t row, std::int64_t number) const {
        const auto tap = number % (std::int64_t{how_.down.size} * how_.across.size);
        const auto y = row / across_ * how_.down.stride + tap / how_.across.size * how_.down.dilation -
                       image_.padding[2];
        const auto x = row % across_ * how_.across.stride + tap % how_.across.size * how_.across.dilation -
                       image_.padding[0];
        if (y < 0 || y >= image_.height || x < 0 || x >= image_.width) return padding_.data();
        const auto plane = number / (std::int64_t{how_.down.size} * how_.across.size);
        return source_.data + ((plane * image_.height + y) * image_.width + x) * kBlockBytes;
    }

    /// Declares the reads of `rows` rows of one column of blocks, as far as they lie side by side at once.
    void touch(std::int64_t first_row, std::int64_t rows, std::int64_t number) const {
        const char* start = nullptr;
        const char* end = nullptr;
        for (std::int64_t row = 0; row <= rows; ++row) {
            const char* next = row < rows ? block(first_row + row, number) : nullptr;
            if (next == padding_.data()) continue;
            if (next != end || next == nullptr) {
                if (start != nullptr)
                    load_.touch("source", source_, static_cast<std::uint64_t>(start - source_.data),
                                static_cast<std::uint64_t>(end - start), false);
                start = next;
            }
            end = next == nullptr ? nullptr : next + kBlockBytes;
        }
    }

private:
    static std::int64_t places(std::int64_t extent, const WindowLoad::Axis& axis) {
        return (extent - std::int64_t{axis.dilation} * (axis.size - 1) - 1) / std::max(axis.stride, 1) + 1;
    }

    const Operation& load_;
    const Local& source_;
    const WindowLoad& how_;
    Image image_;
    std::int64_t across_;
    std::array<char, kBlockBytes> padding_{};
};

}  // namespace

void load_fractals(const Local& to, const Local& from, const FractalLoad& how) {
    if (!core().is_cube || how.repeats == 0) return;
    const Operation load(how.name, Pipe::Load);
    load.require("source", from, Space::L1);
    load.read("source", from, 0);
    check_operand_memory(load, to);
    const bool turns = how.turn == FractalLoad::Turn::Squares;
    const std::int64_t fractals = turns && how.element_bytes != 2 ? 2 : 1;
    std::array<char, 2 * kFractal> turned;
    for (std::int64_t repeat = 0; repeat < how.repeats; ++repeat) {
        const char* source =
            load.touch("source", from, (how.start + repeat * how.source_stride) * fractals * kFractal,
                       fractals * kFractal, false);
        if (turns && global_memory.holds_data)
            turn_square(turned.data(), std::exchange(source, turned.data()), how.element_bytes);
        for (std::int64_t part = 0; part < fractals; ++part) {
            const auto place = repeat * (1 + how.gap) + part * (1 + how.inner_gap);
            std::memcpy(load.touch("destination", to, place * kFractal, kFractal, true),
                        source + part * kFractal, kFractal);
        }
    }
    charge_load(load, to, how.repeats * fractals);
}

void load_fractals(const Local& to, const void* from, bool bypasses_l2, const FractalLoad& how) {
    if (!core().is_cube || how.repeats == 0) return;
    GlobalCopy load(how.name, Pipe::CopyIn, bypasses_l2);
    if (to.space != Space::L1) check_operand_memory(load, to);
    for (std::int64_t repeat = 0; repeat < how.repeats; ++repeat) {
        load.read_row(load.touch("destination", to, repeat * (1 + how.gap) * kFractal, kFractal, true),
                      static_cast<const char*>(from) + (how.start + repeat * how.source_stride) * kFractal,
                      kFractal);
    }
    load.charge_rows();
}

void set_image(const Image& image) { core().cube.image = image; }
void set_image_padding(uint64_t value) { core().cube.image_padding = value; }

void load_windows(const Local& to, const Local& from, const WindowLoad& how) {
    const auto& image = core().cube.image;
    if (!core().is_cube || std::min({image.height, image.width, how.channels, how.rows, how.columns,
                                     how.down.size, how.across.size}) == 0)
        return;
    const Operation load("LoadData", Pipe::Load);
    load.require("source", from, Space::L1);
    load.read("source", from, 0);
    check_operand_memory(load, to);
    const std::int64_t size = how.element_bytes;
    const auto width = kBlockBytes / size;
    if (how.channels % width != 0 && how.down.size * how.across.size > 1)
        not_emulated("LoadData of windows on a part of a block of channels");

    // Turned, it has a row for each column. L0B takes it so, with its fractals in the other order.
    const bool is_right = to.space == Space::L0B;
    const bool turns = is_right || how.is_turned;
    const auto down = pieces(turns ? how.columns : how.rows, kSide);
    const auto across = !turns     ? pieces(how.columns, width)
                        : is_right ? pieces(how.rows, width)
                                   : pieces(how.rows, kSide) * kSide / width;
    char* target = load.touch("destination", to, 0, down * across * kFractal, true);
    const auto place = [&](std::int64_t row, std::int64_t column) {
        const auto fractal =
            is_right ? column / width * down + row / kSide : row / kSide * across + column / width;
        return target + fractal * kFractal + row % kSide * kBlockBytes + column % width * size;
    };
    const Windows windows(load, from, how);
    for (std::int64_t column = 0; column < how.columns; column += width) {
        const auto number = (how.first_column + column) / width;
        windows.touch(how.first_row, how.rows, number);
        for (std::int64_t row = 0; global_memory.holds_data && row < how.rows; ++row) {
            const char* block = windows.block(how.first_row + row, number);
            if (!turns) std::memcpy(place(row, column), block, kBlockBytes);
            for (std::int64_t i = 0; turns && i < width; ++i)
                std::copy_n(block + i * size, size, place(column + i, row));
        }
    }
    charge_load(load, to, down * across, std::clamp(how.across.stride, 1, 8));
}

void fill_cube_memory(const Local& to, uint32_t repeats, uint32_t length, uint32_t gap, uint32_t pattern) {
    if (!core().is_cube) return;
    const bool is_in_l1 = to.space == Space::L1;
    const Operation fill("InitConstValue", is_in_l1 ? Pipe::CopyIn : Pipe::Load);
    if (!is_in_l1) check_operand_memory(fill, to);
    const std::uint64_t unit = is_in_l1 ? kBlockBytes : kFractalBytes;
    for (std::uint64_t repeat = 0; repeat < repeats; ++repeat) {
        char* start = fill.touch("destination", to, repeat * (length + gap) * unit, length * unit, true);
        for (std::uint64_t at = 0; at < length * unit; at += sizeof pattern)
            std::memcpy(start + at, &pattern, sizeof pattern);
    }
    fill.charge(costs::kCubeStart + static_cast<double>(unit * repeats * length) / costs::kLeftBytesPerCycle);
}

}  // namespace evokernel_emu
