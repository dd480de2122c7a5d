#include "core/backend/ascend/dialect/matrices.h"

#include "core/backend/ascend/dialect/cube.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/operand_types.h"

namespace evokernel::compiler::ascend {
namespace {

// A side that is this long fills the cube by itself, so its outer axes may be loops.
constexpr std::int64_t kFillingSide = 128;
constexpr std::int64_t kMostByteTerms = 1 << 17;  // whose sum fits 32 bits

std::vector<Factor> factors_of(const Nest& nest) {
    const auto left = [](const Contraction& of) {
        return Factor{of.left.buffer, of.computed_left.has_value()};
    };
    const auto right = [&](const Contraction& of) { return left(of.swapped()); };
    if (const auto chain = as_chain(nest))
        return {left(chain->front), right(chain->front), right(chain->back)};
    const auto product = as_contraction(nest.stages.front()).value();
    return {left(product), right(product)};
}

bool has_plain_axes(const Stage& stage, const Contraction& product) {
    const auto is_one_side = [&](const Axes& axes) {
        return axes.size() == 1 || stage.extents[axes.back()] >= kFillingSide;
    };
    return product.depth.size() == 1 && is_one_side(product.rows) && is_one_side(product.columns);
}

/// The one that Fixpipe leaves, where it does not narrow.
DType type_of_sums(DType operands) { return operands == DType::Int8 ? DType::Int32 : DType::Float32; }

bool is_stored_by_cube(const Plan& plan, const Stage& stage, const Contraction& product, DType operands) {
    const auto type = plan.buffers[stage.store.buffer].dtype;
    return stage.store.is_plain() && stage.store.strides[product.columns.back()] == 1 &&
           stage.store.strides[product.rows.back()].lower_bound() > 0 &&
           (type == type_of_sums(operands) || (operands != DType::Int8 && has_sixteen_bit_floats(type)));
}

/// Whether vector cores can do the stages after a product on each block of its sums.
bool has_plain_epilogue(const Plan& plan, const Nest& nest, const Contraction& product) {
    const Layout layout{plan, nest, Layout::Walk::Across, product.rows.back(), product.columns.back()};
    return std::ranges::all_of(std::span(nest.stages).subspan(1), [&](const Stage& stage) {
        return stage.is_map() && !nest.has_own_axes(stage) &&
               (!layout.is_stored(stage) || layout.store(stage).route < Route::Singly) &&
               std::ranges::all_of(loads_of(stage.value), [&](const Access& load) {
                   return nest.writer_of(load.buffer) != nullptr
                              ? layout.is_held(load)
                              : layout.load(stage, load).route < Route::Singly;
               });
    });
}

/// A new temporary over those of `extents` that `order` lists.
Access dense(Plan& plan, const std::string& purpose, DType type, const Extents& extents, const Axes& order) {
    const auto shape = pick(extents, order);
    Access access{plan.add_temporary(purpose, element_count(shape), type), 0, Extents(extents.size())};
    plan.reading_nests.resize(plan.buffers.size(), 1);
    const auto strides = dense_strides(shape);
    for (std::size_t i = 0; i < order.size(); ++i) access.strides[order[i]] = strides[i];
    return access;
}

/// `value` if it is a matrix of that type, or else the load of a copy, whose nest joins `nests`.
Expr as_matrix(Plan& plan, std::vector<Nest>& nests, const Stage& user, std::string_view purpose,
               const Expr& value, std::size_t side, DType type) {
    const auto depth = user.extents.size() - 1;
    if (Matrix::of(value, side, depth) && plan.buffers[value.access().buffer].dtype == type) return value;
    auto extents = user.extents;
    Axes order;
    for (std::size_t axis = 0; axis < depth; ++axis) {
        if (axis != side && varies_along(value, axis)) order.push_back(axis);
        if (axis != side && !varies_along(value, axis)) extents[axis] = 1;
    }
    const bool runs_along_side = std::ranges::any_of(
        loads_of(value), [&](const Access& load) { return !load.counts() && load.strides[side] == 1; });
    order.insert(order.end(), {runs_along_side ? depth : side, runs_along_side ? side : depth});
    const auto matrix = dense(plan, fmt::format("{}_{}", user.name, purpose), type, extents, order);
    plan.buffers.back().storage =
        plan.buffers[user.store.buffer].storage == Storage::Prepared ? Storage::Prepared : Storage::Temporary;
    auto copy = plan.named({extents, extents.size(), {}, value, matrix}, user);
    simplify_axes(copy);
    nests.push_back({copy.extents, {copy}});
    return Expr(matrix);
}

/// Where the cube cannot leave the sums in their place, or they are wanted outside, a stage moves them on.
void give_own_sums(Plan& plan, Nest& nest, DType operands) {
    auto& first = nest.stages.front();
    auto& buffer = plan.buffers[first.store.buffer];
    if (nest.stages.size() == 1 && is_stored_by_cube(plan, first, as_contraction(first).value(), operands))
        return;
    if (nest.stages.size() > 1 && buffer.writers <= 1 && !plan.escapes(nest, first.store.buffer)) {
        buffer.dtype = type_of_sums(operands);
        return;
    }
    const auto storage = buffer.storage == Storage::Prepared ? Storage::Prepared : Storage::Temporary;
    auto sums =
        dense(plan, first.name + "_sums", type_of_sums(operands), first.extents, axis_range(0, first.kept));
    plan.buffers.back().storage = storage;
    auto place = std::exchange(first.store, sums);
    sums.strides.resize(first.kept);
    place.change_all([&](Access& each) { each.strides.resize(first.kept); });
    Stage moving{nest.rows, first.kept, {}, Expr(sums), place};
    moving.name = plan.stage_names.fresh(first.name + "_stored");
    moving.operators = first.operators;
    nest.stages.insert(nest.stages.begin() + 1, std::move(moving));
}

}  // namespace

std::optional<Matrix> Matrix::of(const Expr& value, std::size_t side, std::size_t depth) {
    if (value.op() != Op::Load || !value.access().is_plain()) return std::nullopt;
    Matrix matrix{value.access(), side, depth};
    const auto& strides = matrix.access.strides;
    return matrix.is_along_depth() || (strides[side] == 1 && strides[depth].lower_bound() > 0)
               ? std::optional(matrix)
               : std::nullopt;
}

std::string Matrix::text(const Plan& plan, const Nest& nest, AscendKernel& kernel, Helpers& helpers) const {
    auto start = access;
    start.strides[depth] = 0;
    if (side >= nest.rows.size()) start.strides[side] = 0;
    const auto* way = is_along_depth() ? "along_depth" : "across_depth";
    const auto pitch = access.strides[is_along_depth() ? side : depth].text();
    const auto paged = plan.paged.find(access.buffer);
    if (paged == plan.paged.end())
        return fmt::format("{}({}[{}], {})", way, kernel.tensor(plan, access.buffer), address(nest, start),
                           pitch);
    helpers.need("ascend/pages.h");
    const auto& pages = paged->second.value.access();
    const auto& [index, apart, count, kind] = pages.lookups.front();
    kernel.tables.insert(index.buffer);
    return fmt::format("paged({}({}[{}], {}), {}[{}], Paging{{{}, {}, {}, {}}}, {})", way,
                       kernel.tensor(plan, pages.buffer), pages.offset.text(), pitch,
                       kernel.tensor(plan, index.buffer), index.offset.text(),
                       paged->second.extents.back().text(), apart.text(), count.text(),
                       index.strides.front().text(), address(nest, start));
}

std::optional<FractalProduct> as_fractal_product(const Plan& plan, const Nest& nest) {
    const auto& stage = nest.stages.front();
    if (!suits_cube(stage)) return std::nullopt;
    const auto product = as_contraction(stage).value();
    const auto left = Matrix::of(product.left_value(), product.rows.back(), product.depth.back());
    const auto right = Matrix::of(product.right_value(), product.columns.back(), product.depth.back());
    const auto type = plan.buffers[product.left.buffer].dtype;
    if (!left || !right || plan.buffers[product.right.buffer].dtype != type ||
        (!is_floating(type) && type != DType::Int8))
        return std::nullopt;
    if (nest.stages.size() == 1 ? !is_stored_by_cube(plan, stage, product, type)
                                : plan.escapes(nest, stage.store.buffer) ||
                                      plan.buffers[stage.store.buffer].dtype != type_of_sums(type) ||
                                      !has_plain_epilogue(plan, nest, product))
        return std::nullopt;
    auto batch = axis_range(0, stage.kept);
    std::erase_if(batch, [&](std::size_t axis) { return axis == left->side || axis == right->side; });
    return FractalProduct{*left, *right, batch, axis_range(stage.kept, left->depth), type};
}

DType type_on_cube(const Plan& plan, const Nest& nest) {
    const auto factors = factors_of(nest);
    return !nest.is_chain() && are_bytes(plan, factors) && nest.stages.front().terms() < kMostByteTerms
               ? DType::Int8
               : multiplied_in(plan, factors);
}

void narrow_operands(Plan& plan, const Nest& nest) {
    narrow_temporaries(plan, factors_of(nest), type_on_cube(plan, nest));
}

std::vector<Nest> gathers_after_all(Plan& plan, const Nest& nest, bool uses_fractals) {
    const auto& first = nest.stages.front();
    const bool can_page = nest.is_chain() || (uses_fractals && suits_cube(first) &&
                                              has_plain_axes(first, as_contraction(first).value()));
    std::vector<Nest> nests;
    for (const auto id : nest.buffers_read()) {
        const auto found = plan.paged.find(id);
        if (found == plan.paged.end()) continue;
        const auto& gather = found->second;
        const auto type = plan.buffers[id].dtype;
        if (can_page && type == type_on_cube(plan, nest) &&
            type == plan.buffers[gather.value.access().buffer].dtype)
            continue;
        nests.push_back({gather.extents, {gather}});
        plan.paged.erase(found);
    }
    return nests;
}

std::vector<Nest> with_fractal_product(Plan& plan, const Nest& nest, bool shifts_taps) {
    auto first = nest.stages.front();
    if (!suits_cube(first)) return {};
    const auto product = as_contraction(first).value();
    const auto type = type_on_cube(plan, nest);
    std::vector<Nest> nests;
    std::vector<Nest> after;
    if (has_plain_axes(first, product)) {
        const auto left =
            as_matrix(plan, nests, first, "left", product.left_value(), product.rows.back(), type);
        first.value = left * as_matrix(plan, nests, first, "right", product.right_value(),
                                       product.columns.back(), type);
        const bool fuses = has_plain_epilogue(plan, nest, product);
        nests.push_back(fuses ? nest : Nest{nest.rows, {first}});
        nests.back().stages.front() = first;
        if (!fuses) after = epilogue_of(plan, nest, std::nullopt);
    } else {
        const auto unpacking =
            pack_matrices(plan, nests, first, type, shifts_taps ? Shift::All : Shift::None);
        after = epilogue_of(plan, nest, unpacking);
    }
    plan.reading_nests.resize(plan.buffers.size(), 1);
    auto& own = nests.back();
    give_own_sums(plan, own, type);
    if (own.stages.size() == 2 &&
        !has_plain_epilogue(plan, own, as_contraction(own.stages.front()).value())) {
        after.insert(after.begin(), {own.rows, {own.stages.back()}});
        own.stages.pop_back();
    }
    std::ranges::move(after, std::back_inserter(nests));
    return nests;
}

std::size_t line_axis_of(const Nest& nest, const Chain& chain) {
    return std::ranges::max(chain.rows, {},
                            [&](std::size_t axis) { return std::pair(nest.rows[axis], axis); });
}

std::vector<Nest> with_chain_of_matrices(Plan& plan, const Nest& nest) {
    const auto chain = as_chain(nest).value();
    const auto type = type_on_cube(plan, nest);
    const auto& stream = *nest.stream;
    const auto own = nest.rows.size();
    std::vector<Nest> nests;
    // A copy is of all the pieces.
    const auto operand = [&](const Stage& stage, std::string_view purpose, const Expr& value,
                             std::size_t side) {
        const auto terms = &stage == chain.first ? own : own + 1;
        const auto moved = [&](const Expr& term, const Size& distance) {
            return change_loads(term, [&](Access& each) { each.offset += distance * each.strides[terms]; });
        };
        auto whole = stage;
        whole.extents[terms] = stream.extent;
        return moved(as_matrix(plan, nests, whole, purpose, moved(value, -Size(stream.start)), side, type),
                     Size(stream.start));
    };
    auto result = nest;
    auto& first = result.stages[static_cast<std::size_t>(chain.first - nest.stages.data())];
    const auto left = operand(*chain.first, "left", chain.front.left_value(), line_axis_of(nest, chain));
    first.value = left * operand(*chain.first, "right", chain.front.right_value(), own);

    const auto second = result.stages.begin() + (chain.second - nest.stages.data());
    auto extents = second->extents;
    extents.back() = Size(stream.piece);
    auto order = axis_range(0, own);
    order.push_back(own + 1);
    const auto terms = dense(plan, second->name + "_left", type, extents, order);
    auto making = plan.named({second->extents, own + 1, {}, chain.back.left_value(), terms}, *second);
    arrange_axes(making, order);
    making.is_streamed = true;
    second->value = Expr(terms) * operand(*chain.second, "right", chain.back.right_value(), own);
    result.stages.insert(second, std::move(making));
    nests.push_back(std::move(result));
    return nests;
}

void move_to_slots(std::vector<Stage>& stages, BufferId buffer, std::size_t line_axis, std::size_t lane_axis,
                   const Size& pitch, const Size& offset) {
    for (auto& stage : stages) {
        stage.change_accesses([&](Access& access) {
            if (access.buffer != buffer) return;
            access = {buffer, offset, Extents(access.strides.size())};
            access.strides[line_axis] = pitch;
            access.strides[lane_axis] = 1;
        });
    }
}

}  // namespace evokernel::compiler::ascend
