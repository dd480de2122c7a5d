#include "core/backend/ascend/emit/cube.h"

#include <algorithm>
#include <limits>

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kFractal = 16;
constexpr std::int64_t kLongestBase = 256;
constexpr std::int64_t kOperandBytes = 32 << 10;  // half of L0A or L0B
constexpr std::int64_t kMostSums = 32 << 10;      // L0C
constexpr std::int64_t kLongestBias = 256;        // the bias table
constexpr std::int64_t kLongestPlainPitch = 65535;

// With fewer multiply-adds for each call, the call costs more than the vector unit would.
constexpr std::int64_t kSmallestProduct = 4096;

struct Blocking {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t base_rows = 0;
    std::int64_t base_columns = 0;
    std::int64_t base_depth = 0;
};

struct Sizes {
    std::int64_t batches = 1;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    std::int64_t element_bytes = 0;
    bool has_bias = false;
};

/// Rough cycles for the busiest core: a call, the slowest of its pipes, and the results' way out.
std::int64_t cycles_of(const Blocking& block, const Sizes& sizes, std::int64_t cores) {
    const auto depth = round_up(sizes.depth, kFractal);
    const auto bases = block.rows / block.base_rows * (block.columns / block.base_columns);
    const auto loaded = std::max<std::int64_t>(block.base_rows * sizes.element_bytes, 128) +
                        std::max<std::int64_t>(block.base_columns * sizes.element_bytes, 208);
    const auto each =
        std::max({block.base_rows * block.base_columns * depth / (sizes.element_bytes == 4 ? 1024 : 4096),
                  loaded * depth / 72, 400 + 120 * divide_up(depth, block.base_depth)});
    const auto parts =
        sizes.batches * divide_up(sizes.rows, block.rows) * divide_up(sizes.columns, block.columns);
    return divide_up(parts, cores) *
           (900 + bases * (each + loaded * depth / 1000) + block.rows * block.columns / 32);
}

Blocking choose_blocking(const Sizes& sizes, std::int64_t cores) {
    Blocking best;
    auto fewest = std::numeric_limits<std::int64_t>::max();
    const auto consider = [&](std::int64_t rows, std::int64_t columns) {
        const auto deepest =
            kOperandBytes / sizes.element_bytes / std::max(rows, columns) / kFractal * kFractal;
        const auto depth = std::min(deepest, round_up(sizes.depth, kFractal));
        for (std::int64_t down = 1; down == 1 || down * rows < 2 * sizes.rows; down *= 2) {
            for (std::int64_t across = 1; across == 1 || across * columns < 2 * sizes.columns; across *= 2) {
                const Blocking block{std::min(down, divide_up(sizes.rows, rows)) * rows,
                                     std::min(across, divide_up(sizes.columns, columns)) * columns, rows,
                                     columns, depth};
                if (const auto cycles = cycles_of(block, sizes, cores); cycles < fewest) {
                    fewest = cycles;
                    best = block;
                }
            }
        }
    };
    for (auto rows = kFractal; rows <= std::min(kLongestBase, round_up(sizes.rows, kFractal));
         rows += kFractal) {
        const auto widest = std::min({sizes.has_bias ? kLongestBias : 2 * kLongestBase, kMostSums / rows,
                                      round_up(sizes.columns, kFractal)});
        for (auto columns = kFractal; columns <= widest; columns += kFractal) consider(rows, columns);
    }
    return best;
}

/// The bias, if all that the nest's second step does is add one to each column.
std::optional<Access> bias_of(const Plan& plan, const Nest& nest, DType operands) {
    const auto& sums = nest.steps.front().store;
    const auto& value = nest.steps.back().value;
    if (nest.steps.size() != 2 || value.op() != Op::Add || plan.escapes(nest, sums.buffer))
        return std::nullopt;
    const auto& terms = value.operands();
    if (terms[0].op() != Op::Load || terms[1].op() != Op::Load || terms[0].access().buffer != sums.buffer)
        return std::nullopt;
    const auto& bias = terms[1].access();
    Extents along_columns(nest.rows.size());
    along_columns.back() = 1;
    const auto type = plan.buffers[bias.buffer].dtype;
    const bool has_bias_type = type == DType::Float32 || (type == DType::Float16 && operands == type);
    if (bias.counts() || !bias.lookups.empty() || bias.strides != along_columns || !has_bias_type)
        return std::nullopt;
    return bias;
}

std::string matrix_type(const Plan& plan, const Access& access, bool is_transposed = false) {
    return fmt::format("Matrix<{}{}>", ascend_type(plan.buffers[access.buffer].dtype),
                       is_transposed ? ", true" : "");
}

}  // namespace

bool suits_cube(const Step& step, const Knobs& knobs) {
    const auto product = as_contraction(step);
    if (!product || knobs.gemm == 0) return false;
    const auto count = [&](const Axes& axes) { return element_count(pick(step.extents, axes)); };
    return count(product->rows) * count(product->columns) * step.terms() >= kSmallestProduct;
}

bool is_matrix(const Access& access, const Size& first_extent, std::size_t first, const Size& second_extent,
               std::size_t second) {
    const auto& strides = access.strides;
    return (strides[second] == 1 && (strides[first] - second_extent).lower_bound() >= 0) ||
           (strides[first] == 1 && (strides[second] - first_extent).lower_bound() >= 0);
}

std::optional<CubeProduct> as_cube_product(const Plan& plan, const Nest& nest, const Knobs& knobs) {
    const auto& step = nest.steps.front();
    if (!suits_cube(step, knobs)) return std::nullopt;
    const auto contraction = *as_contraction(step);
    const auto type_of = [&](const Access& access) { return plan.buffers[access.buffer].dtype; };
    const auto type = type_of(contraction.left);
    CubeProduct product{contraction.left,          contraction.right,       nest.steps.back().store,
                        bias_of(plan, nest, type), contraction.rows.back(), contraction.columns.back(),
                        contraction.depth.back()};
    const auto fits = [&](const Access& access, std::size_t first, std::size_t second) {
        return is_matrix(access, step.extents[first], first, step.extents[second], second);
    };
    const bool has_taps = contraction.depth.size() > 1;
    const bool has_types =
        is_floating(type) && type_of(product.right) == type &&
        (type_of(product.result) == DType::Float32 || (type_of(product.result) == type && !has_taps));
    const bool is_alone =
        nest.steps.size() == 1 || (product.bias && !has_taps && contraction.rows.size() == 1);
    if (!has_types || !is_alone || product.columns + 1 != step.kept ||
        product.result.strides[product.columns] != 1 || !fits(product.left, product.rows, product.depth) ||
        !fits(product.right, product.depth, product.columns) ||
        !fits(product.result, product.rows, product.columns)) {
        return std::nullopt;
    }
    return product;
}

AscendKernel cube_kernel(const Plan& plan, const Nest& nest, const CubeProduct& product, std::int64_t cores,
                         Arithmetic& arithmetic) {
    const auto& step = nest.steps.front();
    const auto& rows = step.extents[product.rows];
    const auto& columns = step.extents[product.columns];
    const auto& depth = step.extents[product.depth];
    const auto block = choose_blocking(
        {step.results().largest() / (rows * columns).largest(), rows.largest(), columns.largest(),
         depth.largest(), element_bytes(plan.buffers[product.left.buffer].dtype), product.bias.has_value()},
        cores);
    const bool turns_left = product.left.strides[product.depth] != 1;
    const bool turns_right = product.right.strides[product.columns] != 1;
    // M, N, Ka and Kb, as Matmul reads them.
    const Extents shape{turns_left ? product.left.strides[product.depth] : rows,
                        turns_right ? columns : product.right.strides[product.depth],
                        turns_left ? depth : product.left.strides[product.rows],
                        turns_right ? product.right.strides[product.columns] : depth};
    const auto shape_text =
        fmt::format("{}, {}, {}, {}", shape[0].text(), shape[1].text(), shape[2].text(), shape[3].text());
    const auto& result_pitch = product.result.strides[product.rows];
    const bool has_long_pitch =
        std::max({shape[turns_left ? 0 : 2], shape[turns_right ? 3 : 1], result_pitch}) > kLongestPlainPitch;

    arithmetic.need("ascend/cube.h");
    AscendKernel kernel{fmt::format("On the cube, in blocks of {} x {}.", block.rows, block.columns)};
    auto& code = kernel.body;
    code.line("constexpr int32_t kRows = {}, kColumns = {};", block.rows, block.columns);
    if (has_long_pitch) code.line("static constexpr MatmulConfig kLongPitches = GetNormalConfig(true);");
    code.line("Matmul<{}, {}, {}, {}{}> product;", matrix_type(plan, product.left, turns_left),
              matrix_type(plan, product.right, turns_right), matrix_type(plan, product.result),
              product.bias ? matrix_type(plan, *product.bias) : "Matrix<float>",
              has_long_pitch ? ", kLongPitches" : "");
    code.line("TPipe pipe;");
    code.line("REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);");
    code.line("product.SetOrgShape({}, {});", shape_text, result_pitch.text());

    std::vector<SharedAxis> axes;
    axes.reserve(step.kept);
    for (std::size_t axis = 0; axis < step.kept; ++axis)
        axes.push_back({index_name(nest, axis), step.extents[axis]});
    axes[product.rows] = {axes[product.rows].index, rows, block.rows, "kRows"};
    axes[product.columns] = {axes[product.columns].index, columns, block.columns, "kColumns"};
    open_parts(kernel, axes, cores);
    std::vector<std::string> taps;
    for (auto axis = step.kept; axis < product.depth; ++axis) {
        taps.push_back(index_name(nest, axis));
        code.open_loop(taps.back(), step.extents[axis]);
    }
    const auto start_of = [&](Access access) {
        access.strides.resize(product.depth);
        return fmt::format("{}[{}]", kernel.tensor(plan, access.buffer), address(nest, access));
    };
    code.line("product.SetTail(least(kRows, {} - {}), least(kColumns, {} - {}), {});", rows,
              axes[product.rows].index, columns, axes[product.columns].index, depth.text());
    code.line("product.SetTensorA({}{});", start_of(product.left), turns_left ? ", true" : "");
    code.line("product.SetTensorB({}{});", start_of(product.right), turns_right ? ", true" : "");
    if (product.bias) code.line("product.SetBias({});", start_of(*product.bias));
    if (taps.empty()) {
        code.line("product.IterateAll({});", start_of(product.result));
    } else {
        code.line("product.IterateAll({}, {} > 0);  // later taps add to the first", start_of(product.result),
                  join(taps, " + "));
        code.line("PipeBarrier<PIPE_ALL>();");
    }
    code.close_blocks(taps.size() + 1);
    code.line("product.End();");
    kernel.tiling = fmt::format("cube_tiling({}, {}, {}, {{{}, {}, {}, {}, {}}}, {})", kernel.blocks,
                                shape_text, depth.text(), block.rows, block.columns, block.base_rows,
                                block.base_columns, block.base_depth, product.bias.has_value());
    return kernel;
}

}  // namespace evokernel::compiler
