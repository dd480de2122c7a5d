#include "core/backend/ascend/dialect/cube.h"

#include <algorithm>
#include <limits>

namespace evokernel::compiler::ascend {
namespace {

constexpr std::int64_t kLongestPlainPitch = 65535;

// With fewer multiply-adds for each call, the call costs more than the vector unit would.
constexpr std::int64_t kSmallestProduct = 4096;

/// The bias, if all that the nest's second stage does is add one to each column.
std::optional<Access> bias_of(const Plan& plan, const Nest& nest, DType operands) {
    const auto& sums = nest.stages.front().store;
    const auto& value = nest.stages.back().value;
    if (nest.stages.size() != 2 || value.op() != Op::Add || plan.escapes(nest, sums.buffer))
        return std::nullopt;
    const auto& terms = value.operands();
    if (terms[0].op() != Op::Load || terms[1].op() != Op::Load || terms[0].access().buffer != sums.buffer)
        return std::nullopt;
    const auto& bias = terms[1].access();
    Extents along_columns(nest.rows.size());
    along_columns.back() = 1;
    const auto type = plan.buffers[bias.buffer].dtype;
    const bool has_bias_type = type == DType::Float32 || (type == DType::Float16 && operands == type);
    if (!bias.is_plain() || bias.strides != along_columns || !has_bias_type) return std::nullopt;
    return bias;
}

std::string matrix_type(const Plan& plan, const Access& access, bool is_transposed = false) {
    return fmt::format("Matrix<{}{}>", ascend_type(plan.buffers[access.buffer].dtype),
                       is_transposed ? ", true" : "");
}

}  // namespace

std::string_view why_not_on_cube(const Stage& stage) {
    const auto product = as_contraction(stage);
    if (!product) return "its nest does not start with a product of matrices";
    if (product->computed_left || product->computed_right)
        return "the cube takes only matrices that lie in memory";
    const auto count = [&](const Axes& axes) { return element_count(pick(stage.extents, axes)); };
    if (has_tiny_matrices(stage))
        return "it would fill so little of each fractal that the vector unit is faster";
    return count(product->rows) * count(product->columns) * stage.terms() >= kSmallestProduct
               ? ""
               : "it is so small that a call of Matmul would cost more";
}

bool is_matrix(const Access& access, const Size& first_extent, std::size_t first, const Size& second_extent,
               std::size_t second) {
    const auto& strides = access.strides;
    return (strides[second] == 1 && (strides[first] - second_extent).lower_bound() >= 0) ||
           (strides[first] == 1 && (strides[second] - first_extent).lower_bound() >= 0);
}

std::optional<CubeProduct> as_cube_product(const Plan& plan, const Nest& nest) {
    const auto& stage = nest.stages.front();
    if (!suits_cube(stage)) return std::nullopt;
    const auto contraction = *as_contraction(stage);
    const auto type_of = [&](const Access& access) { return plan.buffers[access.buffer].dtype; };
    const auto type = type_of(contraction.left);
    CubeProduct product{contraction.left,          contraction.right,       nest.stages.back().store,
                        bias_of(plan, nest, type), contraction.rows.back(), contraction.columns.back(),
                        contraction.depth.back()};
    const auto fits = [&](const Access& access, std::size_t first, std::size_t second) {
        return is_matrix(access, stage.extents[first], first, stage.extents[second], second);
    };
    const bool has_taps = contraction.depth.size() > 1;
    const bool has_types =
        is_floating(type) && type_of(product.right) == type &&
        (type_of(product.result) == DType::Float32 || (type_of(product.result) == type && !has_taps));
    const bool is_alone =
        nest.stages.size() == 1 || (product.bias && !has_taps && contraction.rows.size() == 1);
    if (!has_types || !is_alone || product.columns + 1 != stage.kept ||
        product.result.strides[product.columns] != 1 || !fits(product.left, product.rows, product.depth) ||
        !fits(product.right, product.depth, product.columns) ||
        !fits(product.result, product.rows, product.columns)) {
        return std::nullopt;
    }
    return product;
}

AscendKernel cube_kernel(const NestJob& job, Helpers& helpers) {
    const auto& plan = job.plan;
    const auto& nest = job.nest;
    const auto product = *as_cube_product(plan, nest);
    const auto& stage = nest.stages.front();
    const auto& rows = stage.extents[product.rows];
    const auto& columns = stage.extents[product.columns];
    const auto& depth = stage.extents[product.depth];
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

    helpers.need("ascend/cube.h");
    AscendKernel kernel{{"On the cube, in blocks of kRows x kColumns."}};
    kernel.sizes.line(
        "constexpr Blocking kBlocking{{kRows, kColumns, {}, {}, {}}};  // and the base's rows, columns and "
        "depth",
        job.tiling.rows.base, job.tiling.columns.base, job.tiling.depth.block);
    auto& code = kernel.code;
    if (has_long_pitch) code.line("static constexpr MatmulConfig kLongPitches = GetMDLConfig(true);");
    code.line("Matmul<{}, {}, {}, {}{}> product;", matrix_type(plan, product.left, turns_left),
              matrix_type(plan, product.right, turns_right), matrix_type(plan, product.result),
              product.bias ? matrix_type(plan, *product.bias) : "Matrix<float>",
              has_long_pitch ? ", kLongPitches" : ", CFG_MDL");
    code.line("TPipe pipe;");
    code.line("REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);");
    code.line("product.SetOrgShape({}, {});", shape_text, result_pitch.text());

    open_turns(job, code);
    std::vector<std::string> taps;
    for (auto axis = stage.kept; axis < product.depth; ++axis) {
        taps.push_back(index_name(nest, axis));
        code.open_loop(taps.back(), stage.extents[axis].text());
    }
    const auto start_of = [&](Access access) {
        access.strides.resize(product.depth);
        return fmt::format("{}[{}]", kernel.tensor(plan, access.buffer), address(nest, access));
    };
    code.line("product.SetTail(least(kRows, {} - {}), least(kColumns, {} - {}), {});", rows,
              index_name(nest, product.rows), columns, index_name(nest, product.columns), depth.text());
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
    kernel.tiling = fmt::format(
        "cube_tiling({}, {}, {}, {}_sizes::kBlocking, {}, {})", blocks_of(job), shape_text, depth.text(),
        job.name, element_bytes(plan.buffers[product.left.buffer].dtype), product.bias.has_value());
    return kernel;
}

}  // namespace evokernel::compiler::ascend
