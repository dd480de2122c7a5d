#include <cstring>
#include <vector>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/cube/arithmetic.h"
#include "core/backend/ascend/emulator/cube/unit_flags.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kFractalSide = 16;
constexpr std::size_t kFewestUnorderedFractals = 10;
constexpr std::uint32_t kLongestSide = 4095;

std::size_t fractals(std::size_t extent, std::size_t piece) { return (extent + piece - 1) / piece; }

/// How one Mmad's operands lie in their memories, in fractals.
struct Shape {
    explicit Shape(const Product& product)
        : m(product.m),
          n(product.n),
          k(product.k),
          width(kBlockBytes / size_of(product.type)),
          down(fractals(m, kFractalSide)),
          across(fractals(n, kFractalSide)),
          deep(fractals(k, width)),
          left_pitch(product.pads_depth && product.type == Type::Float ? 2 * fractals(k, kFractalSide)
                                                                       : deep) {}

    /// A single row lies dense.
    std::size_t left_bytes() const {
        return m == 1 ? deep * kBlockBytes : ((down - 1) * left_pitch + deep) * kFractalBytes;
    }
    std::size_t left_block(std::size_t row, std::size_t step) const {
        return m == 1 ? step * kBlockBytes
                      : (row / kFractalSide * left_pitch + step) * kFractalBytes +
                            row % kFractalSide * kBlockBytes;
    }
    std::size_t right_block(std::size_t step, std::size_t column) const {
        return (step * across * kFractalSide + column) * kBlockBytes;
    }
    std::size_t sum_at(std::size_t row, std::size_t column) const {
        return (column / kFractalSide * down * kFractalSide + row) * kFractalSide + column % kFractalSide;
    }

    std::size_t m, n, k;
    std::size_t width;  ///< of a fractal, in elements
    std::size_t down, across, deep;
    std::size_t left_pitch;
};

std::vector<double> product_of(const Shape& shape, Type type, const char* left, const char* right) {
    std::vector<float> a(shape.m * shape.k);
    std::vector<float> b(shape.k * shape.n);
    std::array<float, kBlockBytes> column;
    for (std::size_t step = 0; step < shape.deep; ++step) {
        const auto first = step * shape.width;
        const auto count = std::min(shape.width, shape.k - first);
        for (std::size_t row = 0; row < shape.m; ++row)
            widen(type, left + shape.left_block(row, step), &a[row * shape.k + first], count);
        for (std::size_t j = 0; j < shape.n; ++j) {
            widen(type, right + shape.right_block(step, j), column.data(), count);
            for (std::size_t i = 0; i < count; ++i) b[(first + i) * shape.n + j] = column[i];
        }
    }
    if (type == Type::Float && core().cube.is_hf32) {
        round_to_hf32(a);
        round_to_hf32(b);
    }
    std::vector<double> sums(shape.m * shape.n);
    multiply_add(a.data(), b.data(), sums.data(), shape.m, shape.n, shape.k);
    return sums;
}

template <class Number>
void add_into(Number* sums, const Number* bias, Product::Start start, const Shape& shape,
              const std::vector<double>& product) {
    for (std::size_t row = 0; row < shape.m; ++row) {
        for (std::size_t column = 0; column < shape.n; ++column) {
            Number& sum = sums[shape.sum_at(row, column)];
            const double old = start == Product::Start::Zero   ? 0
                               : start == Product::Start::Bias ? bias[column]
                                                               : sum;
            using Wide = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
            sum = static_cast<Number>(static_cast<Wide>(old + product[row * shape.n + column]));
        }
    }
}

void check_unit_flag(const Product& product, std::int64_t bytes) {
    if (product.unit_flag != 2 && product.unit_flag != 3)
        fault("flag", text_of("Mmad is given the unitFlag ", +product.unit_flag), "Pass 0, 2 or 3");
    const auto first = core().offset_of(product.sums.data);
    for (const auto& earlier : core().cube.products) {
        if (earlier.is_held && earlier.first < first + bytes && first < earlier.end)
            fault("deadlock", "Mmad would hang: its unit flag waits for sums that no Fixpipe has taken",
                  "Give the Fixpipe that reads them the unitFlag 3");
    }
}

}  // namespace

void set_hf32(bool is_on) { core().cube.is_hf32 = is_on; }

void multiply(const Product& product) {
    if (!core().is_cube || std::min({product.m, product.n, product.k}) == 0) return;
    const Operation call("Mmad", Pipe::Cube);
    if (std::max({product.m, product.n, product.k}) > kLongestSide) {
        fault("shape", text_of("Mmad is given ", product.m, " x ", product.n, " x ", product.k),
              text_of("Keep each at ", kLongestSide, " or less"));
    }
    call.require("left operand", product.left, Space::L0A);
    call.require("right operand", product.right, Space::L0B);
    call.require("result", product.sums, Space::L0C);
    const Shape shape(product);
    auto& cube = core().cube;
    const auto bytes = static_cast<std::int64_t>(shape.down * shape.across * 2 * kFractalBytes);
    const double cycles = costs::kCubeStart + static_cast<double>(shape.down * shape.across * kFractalSide *
                                                                  kFractalSide * shape.deep * shape.width) /
                                                  products_per_cycle(product.type, cube.is_hf32);
    if (product.unit_flag != 0) {
        check_unit_flag(product, bytes);
        follow_flagged(call, cube.stores, product.sums, bytes, cycles);
    }
    const Blocks in_l0c(static_cast<std::uint64_t>(core().offset_of(product.sums.data)),
                        static_cast<std::uint64_t>(bytes));

    const char* left = call.read("left operand", product.left, shape.left_bytes(), kFractalBytes);
    const char* right =
        call.read("right operand", product.right, shape.deep * shape.across * kFractalBytes, kFractalBytes);
    const char* bias = nullptr;
    if (product.start == Product::Start::Bias)
        bias = call.read("bias",
                         product.bias.data != nullptr ? product.bias
                                                      : place_at(Space::Bias, 0, facts_of(Space::Bias).bytes),
                         shape.n * 4, 2 * kBlockBytes);
    if (product.start == Product::Start::Sums) {
        call.read("result", product.sums, 0);
        if (!core().unwritten.is_written(in_l0c.first))
            warn("unwritten", "Mmad adds to sums that nothing has written",
                 "Set cmatrixInitVal in the first Mmad into them");
        else
            call.read("result", product.sums, bytes);
        if (shape.down * shape.across < kFewestUnorderedFractals &&
            in_l0c.end * std::size_t{kBlockBytes} <= core().memory.size())
            core().races.check_own_writes({call.call(), "result", call.site(), true}, Pipe::Cube, in_l0c,
                                          core().timeline);
    }
    char* sums = call.write("result", product.sums, bytes, 2 * kFractalBytes);
    if (global_memory.holds_data) {
        const auto values = product_of(shape, product.type, left, right);
        if (product.type == Type::Int8)
            add_into(reinterpret_cast<std::int32_t*>(sums), reinterpret_cast<const std::int32_t*>(bias),
                     product.start, shape, values);
        else
            add_into(reinterpret_cast<float*>(sums), reinterpret_cast<const float*>(bias), product.start,
                     shape, values);
    }
    call.charge(cycles);
    core().timeline.note_multiplying(cycles);
    if (product.unit_flag == 3) note_flagged(call, cube.products, product.sums, bytes, cycles);
}

}  // namespace evokernel_emu
