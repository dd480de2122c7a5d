#include <algorithm>
#include <cstdlib>

#include "core/backend/cuda/emit/elements.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cuda {
namespace {

// With fewer rows or columns, most of a tile would be wasted.
constexpr std::int64_t kNarrowestProduct = 4;
constexpr std::int64_t kUsualEdge = 64;
constexpr std::int64_t kShortestEdge = 32;

/// Merges each of `axes` into the next where all of `steps` run on, which spares divisions and allows wider
/// accesses. A merged axis stays, with a length of one.
void fold(std::vector<Step>& steps, Extents& extents, const Axes& axes) {
    for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
        const auto runs = [&](const Step& step) {
            return runs_on(step.accesses(), extents, axes[i], axes[i + 1]);
        };
        if (!std::ranges::all_of(steps, runs)) continue;
        extents[axes[i + 1]] *= extents[axes[i]];
        extents[axes[i]] = 1;
        for (auto& step : steps) step.change_accesses([&](Access& access) { access.strides[axes[i]] = 0; });
    }
}

/// The 16-bit type in which tensor cores may multiply. Temporaries are float32, but in a task whose inputs
/// all have one such type, PyTorch would have rounded them to it too.
std::optional<DType> tensor_core_type(const Unit& unit, const Contraction& product) {
    std::set<DType> types;
    for (const auto id : {product.left.buffer, product.right.buffer}) {
        const auto& operand = unit.plan.buffers[id];
        if (operand.storage != Storage::Temporary) {
            types.insert(operand.dtype);
            continue;
        }
        for (const auto& buffer : unit.plan.buffers) {
            if (buffer.storage == Storage::Input && is_floating(buffer.dtype) && buffer.elements != 1)
                types.insert(buffer.dtype);
        }
    }
    const auto& architecture = unit.hardware.architecture;
    const auto capability = std::strtol(architecture.c_str() + architecture.find('_') + 1, nullptr, 10);
    if (types == std::set{DType::Float16} && capability >= 70) return DType::Float16;
    if (types == std::set{DType::BFloat16} && capability >= 80) return DType::BFloat16;
    return std::nullopt;
}

/// A convolution is a product whose rows, columns and depth each count through several axes.
class ProductWriter {
public:
    ProductWriter(Unit& unit, const Nest& nest, Contraction product)
        : unit_(unit), nest_(nest), product_(std::move(product)) {}

    Kernel write() && {
        const auto half = unit_.knobs.tensor_cores != 0 ? tensor_core_type(unit_, product_) : std::nullopt;
        const auto rows = edge_for(product_.rows, half.has_value());
        const auto columns = edge_for(product_.columns, half.has_value());
        const auto threads_along = [](std::int64_t edge) { return std::min(edge, kUsualEdge) / 4; };
        kernel_.threads =
            half ? (columns > kUsualEdge ? 8 : 4) * kWarp : threads_along(rows) * threads_along(columns);
        kernel_.description =
            fmt::format("A block for each {} x {} tile of a product, through shared memory{}.", rows, columns,
                        half ? " and tensor cores" : "");
        unit_.helpers.need(half ? "cuda/tensor_cores.h" : "cuda/float_cores.h");
        body_.line("constexpr int kTileRows = {}, kTileColumns = {};", rows, columns);
        body_.line("using Engine = {};",
                   half ? fmt::format("TensorCores<kTileRows, kTileColumns, {}>", type_name(*half))
                        : "FloatCores<kTileRows, kTileColumns>");
        body_.line("static_assert(Engine::kThreads == kThreads);");
        find_tile(rows, columns);
        write_operand("left", product_.left, product_.rows, "row", "kTileRows");
        write_operand("right", product_.right, product_.columns, "column", "kTileColumns");
        body_.line("Engine engine;");
        body_.line("multiply<{}>(engine, left, left_at, right, right_at, {});",
                   unit_.knobs.double_buffer != 0 ? 2 : 1, length_of(product_.depth).text());
        write_epilogue();
        return std::move(kernel_);
    }

private:
    Size length_of(const Axes& axes) const { return element_count(pick(nest_.steps.front().extents, axes)); }

    std::int64_t edge_for(const Axes& axes, bool for_tensor_cores) const {
        const auto wanted = unit_.knobs.gemm_tile != 0 ? unit_.knobs.gemm_tile : kUsualEdge;
        return std::clamp(power_of_two_above(length_of(axes).largest()),
                          for_tensor_cores ? kShortestEdge : kShortestEdge / 2,
                          std::max(power_of_two_above(wanted), kShortestEdge));
    }

    void find_tile(std::int64_t rows, std::int64_t columns) {
        const auto down = parts_covering(length_of(product_.rows), rows);
        const auto across = parts_covering(length_of(product_.columns), columns);
        kernel_.blocks = fmt::format("{} * {}", down, across);
        body_.line("const Index tiles_down = {}, tiles_across = {};", down, across);
        body_.line("const Index first_row = Index(blockIdx.x) / tiles_across % tiles_down * kTileRows;");
        body_.line("const Index first_column = Index(blockIdx.x) % tiles_across * kTileColumns;");
        if (length_of(product_.batch) == 1) return;
        kernel_.blocks += fmt::format(" * {}", length_of(product_.batch));
        body_.line("const Index batch = Index(blockIdx.x) / tiles_across / tiles_down;");
        elements_.unflatten("batch", product_.batch, nest_.rows);
    }

    void write_operand(std::string_view name, const Access& operand, const Axes& lines, std::string_view line,
                       std::string_view tile_lines) {
        auto extents = nest_.steps.front().extents;
        std::vector reader{Step{.store = operand}};
        fold(reader, extents, lines);
        fold(reader, extents, product_.depth);
        const auto& access = reader.front().store;
        const auto pitch = [&](const Axes& axes) {
            return std::pair(access.strides[axes.back()].magnitude().largest(),
                             -extents[axes.back()].largest());
        };
        const bool along_depth = pitch(product_.depth) < pitch(lines);
        const auto axis = (along_depth ? product_.depth : lines).back();
        const auto width =
            unit_.knobs.vectorize != 0 ? aligned_width(unit_.plan, {access}, axis, extents[axis]) : 1;

        body_.line("// Threads load the {} operand along its {}.", name,
                   along_depth ? "depth" : std::string(line) + "s");
        body_.line("Operand<Engine, {}, {}, {}, {}> {}{{first_{}, {}}};", tile_lines, along_depth,
                   width.value_or(1), type_name(unit_.plan.buffers[access.buffer].dtype), name, line,
                   length_of(lines).text());
        body_.open("const auto {}_at = [&](Index {}, Index term)", name, line);
        elements_.unflatten(line, lines, extents);
        elements_.unflatten("term", product_.depth, extents);
        body_.line("return &{};", elements_.place(access));
        body_.close(";");
    }

    void write_epilogue() {
        auto steps = nest_.steps;
        steps.front().value = 0.0;
        auto extents = nest_.rows;
        fold(steps, extents, product_.rows);
        fold(steps, extents, product_.columns);
        std::vector<Access> accesses;
        for (const auto& step : steps) std::ranges::move(step.accesses(), std::back_inserter(accesses));
        const auto axis = product_.columns.back();
        const auto aligned =
            unit_.knobs.vectorize != 0 ? aligned_width(unit_.plan, accesses, axis, extents[axis]) : 1;
        const auto width = std::min<std::int64_t>(aligned.value_or(1), 4);
        elements_.set_lanes({axis, width});

        body_.open("finish<{}>(engine, left, right, [&](Index row, Index column, {} sums)", width,
                   elements_.type());
        elements_.unflatten("row", product_.rows, extents);
        elements_.unflatten("column", product_.columns, extents);
        elements_.keep_row_value(steps.front(), "sums");
        for (const auto& step : std::span(steps).subspan(1)) elements_.write_row_value(step);
        body_.close(");");
    }

    Unit& unit_;
    const Nest& nest_;
    Contraction product_;
    Kernel kernel_;
    Code& body_ = kernel_.body;
    Elements elements_{unit_, nest_, kernel_};
};

}  // namespace

std::optional<Kernel> product_kernel(Unit& unit, const Nest& nest) {
    auto product = unit.knobs.gemm != 0 ? as_contraction(nest.steps.front()) : std::nullopt;
    const auto is_narrow = [&](const Axes& axes) {
        return element_count(pick(nest.rows, axes)) < kNarrowestProduct;
    };
    if (!product || is_narrow(product->rows) || is_narrow(product->columns)) return std::nullopt;
    return ProductWriter(unit, nest, std::move(*product)).write();
}

}  // namespace evokernel::compiler::cuda
