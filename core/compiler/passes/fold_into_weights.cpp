

#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"
#include "core/compiler/passes/weights.h"

namespace evokernel::compiler {
namespace {

/// The largest terms of `value` that are linear in `buffer`, with constants for coefficients.
void find_linear_terms(const Expr& value, BufferId buffer, const Weights& weights,
                       std::set<const void*>& seen, std::vector<Expr>& found) {
    if (!value.reads(buffer) || !seen.insert(value.identity()).second) return;
    const auto linear = linear_in(value, buffer);
    if (value.op() == Op::Load ||
        (linear && weights.is_constant(linear->scale) && weights.is_constant(linear->rest))) {
        found.push_back(value);
        return;
    }
    for (const auto& operand : value.operands()) find_linear_terms(operand, buffer, weights, seen, found);
}

/// `value`, which is over a reader's axes, over those of the `product` that it reads at `coordinates`.
std::optional<Expr> over_product(const Expr& value, const std::vector<Coordinate>& coordinates,
                                 const Stage& product) {
    bool is_even = std::ranges::all_of(coordinates, [](const Coordinate& each) { return each.start == 0; });
    auto moved = change_loads(value, [&](Access& load) {
        Extents strides(product.extents.size());
        Extents again(load.strides.size());
        for (std::size_t digit = 0; digit < coordinates.size(); ++digit) {
            const auto& factors = coordinates[digit].factors;
            const auto unit = std::ranges::find(factors, Size(1));
            if (unit != factors.end())
                strides[digit] = load.strides[static_cast<std::size_t>(unit - factors.begin())];
            for (std::size_t axis = 0; axis < again.size(); ++axis)
                again[axis] += strides[digit] * factors[axis];
        }
        is_even = is_even && again == load.strides;
        load.strides = std::move(strides);
    });
    return is_even ? std::optional(moved) : std::nullopt;
}

class Folder {
public:
    Folder(Program& program, Weights& weights, std::vector<Stage>& added)
        : program_(program), weights_(weights), added_(added) {}

    /// Changes both stages, or else says why not.
    std::string fold_in(Stage& product, Stage& reader, bool may_widen) {
        const auto buffer = product.store.buffer;
        auto map = reader;
        auto loads = loads_of(map.value);
        std::erase_if(loads, [&](const Access& load) { return load.buffer != buffer; });
        const bool is_pointwise = loads.size() == 1 && map.kind == StageKind::Plain && !map.is_exact() &&
                                  map.iterations() == product.results();
        const auto coordinates = is_pointwise ? locate(map, loads.front(), product) : std::nullopt;
        std::vector<Expr> terms;
        std::set<const void*> seen;
        if (coordinates) find_linear_terms(map.value, buffer, weights_, seen, terms);
        const auto linear = terms.size() == 1 ? linear_in(terms.front(), buffer) : std::nullopt;
        if (!linear || linear->scale.is(1)) return "no scale that depends on weights alone follows it";

        const auto scale = over_product(linear->scale, *coordinates, product);
        auto factors = product.value.operands();
        const auto weight = std::ranges::find_if(
            factors, [&](const Expr& factor) { return scale && takes(factor, *scale, product, may_widen); });
        if (weight == factors.end())
            return "neither operand is a float32 weight along whose axes the scale varies";

        *weight = prepared(product.name + "_folded", *weight * *scale, product, weight->access().strides);
        product.value = factors[0] * factors[1];
        auto shift = linear->rest;
        if (shift.op() > Op::Load) shift = prepared(product.name + "_shift", shift, map, {});
        std::unordered_map<const void*, Expr> rebuilt{
            {terms.front().identity(), Expr(loads.front()) + shift}};
        map.value = fold(map.value, rebuilt,
                         [](const Expr& term, std::vector<Expr> x) { return term.with(std::move(x)); });
        simplify_axes(map);
        reader = std::move(map);
        program_.buffers[buffer].value.reset();
        return "";
    }

private:
    bool takes(const Expr& factor, const Expr& scale, const Stage& product, bool may_widen) const {
        if (factor.op() != Op::Load || !factor.access().is_plain() || !weights_.is_constant(factor))
            return false;
        const auto& load = factor.access();
        const auto& buffer = program_.buffers[load.buffer];
        Size reached = 1;
        for (std::size_t axis = 0; axis < product.extents.size(); ++axis) {
            if (load.strides[axis] < 0 || (load.strides[axis] == 0 && varies_along(scale, axis)))
                return false;
            reached *= load.strides[axis] == 0 ? 1 : product.extents[axis];
        }
        return load.offset == 0 && reached == buffer.elements &&
               (may_widen || buffer.dtype == DType::Float32);
    }

    /// A load of `value` from a new prepared buffer, which has those `strides`, or else is dense.
    Expr prepared(const std::string& name, const Expr& value, const Stage& served, Extents strides) {
        auto spanned = axis_range(0, served.extents.size());
        std::erase_if(spanned, [&](std::size_t axis) { return !varies_along(value, axis); });
        const auto shape = pick(served.extents, spanned);
        if (strides.empty()) {
            strides.resize(served.extents.size());
            for (std::size_t i = 0; i < spanned.size(); ++i) strides[spanned[i]] = dense_strides(shape)[i];
        }
        const Access place{program_.add_temporary(name, element_count(shape)), 0, strides};
        program_.buffers.back().storage = Storage::Prepared;
        for (const auto id : value.buffers()) weights_.prepare(id);
        Stage stage{served.extents, spanned.size(), {}, value, place};
        arrange_axes(stage, spanned);
        simplify_axes(stage);
        added_.push_back(program_.named(std::move(stage), served));
        return Expr(place);
    }

    Program& program_;
    Weights& weights_;
    std::vector<Stage>& added_;
};

}  // namespace

void fold_into_weights(Program& program, Requests& requests) {
    if (!requests.has("fold")) return;
    program.count_writers();
    const auto readers = program.readers();
    const bool has_weights = std::ranges::any_of(program.buffers, &Buffer::is_weight);
    Weights weights(program);
    std::vector<Stage> added;
    for (auto& stage : program.stages) {
        const auto asked = requests.on("fold", stage.name);
        if (asked.empty()) continue;
        const auto buffer = stage.store.buffer;
        const bool has_one_reader = program.fills_buffer(stage) && readers[buffer].size() == 1 &&
                                    program.buffers[buffer].storage == Storage::Temporary &&
                                    !weights.is_constant(buffer);
        const bool multiplies = stage.reduces() && stage.reduction == Reduction::Sum && !stage.is_exact() &&
                                stage.value.op() == Op::Multiply;
        const auto refusal = !has_weights      ? "that needs weights, and --eval"
                             : !multiplies     ? "it is not a product"
                             : !has_one_reader ? "its results are wanted as they are"
                                               : Folder(program, weights, added)
                                                     .fold_in(stage, program.stages[readers[buffer].front()],
                                                              asked.is_singled_out());
        refusal.empty() ? asked.grant({}) : asked.decline(refusal);
    }
    std::ranges::move(added, std::back_inserter(program.stages));
    put_prepared_first(program);
    program.drop_unread_stages();
}

}  // namespace evokernel::compiler
