#include <bit>
#include <cmath>
#include <limits>

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kColumnsWorthACopy = 128;

/// So many products of 8-bit integers add up exactly in float32.
constexpr std::int64_t kExactDepth = 1024;

/// `left[..., rows, depth]` times `right[..., depth, columns]`, whose leading axes broadcast to `left`'s.
View product(Call& call, std::string_view purpose, View left, const View& right) {
    const auto rank = left.rank();
    // A processor broadcasts the left operand from where it lies, so that should run along the depth.
    const auto columns_worth_it = call.dtype_of(left) == DType::Float32 ? kColumnsWorthACopy : 2;
    const bool is_awkward = left.strides.back() > 1 && right.shape.back() >= columns_worth_it;
    if (call.traits().works_from_cache && left.type == DType::Float32 && is_awkward)
        left = call.map("left", left.shape, left.each(), axis_range(0, rank));
    auto shape = left.shape;
    shape.back() = right.shape.back();
    auto space = shape;
    space.push_back(left.shape.back());
    auto result = call.allocate(purpose, left.type, shape);
    const auto columns = right.moved(right.rank() - 1, right.rank() - 2).with_axis(right.rank() - 2);
    call.reduce_into(result.with_axis(rank), space, {rank}, Reduction::Sum,
                     left.with_axis(rank - 1).at(space) * columns.at(space));
    return result;
}

Views matmul(Call& call) { return {product(call, "product", call.tensor("self"), call.tensor("mat2"))}; }

/// In float32, which every target multiplies fast, over stretches of the depth that stay exact. A
/// matrix unit that takes bytes needs none, where the sums become floats anyway.
Views integer_matmul(Call& call) {
    if (call.traits().multiplies_bytes && call.is_read_as_float()) {
        const auto as_floats = [&](const std::string& name) {
            auto view = call.tensor(name);
            view.type = DType::Float32;
            return view;
        };
        return {product(call, "product", as_floats("self"), as_floats("mat2"))};
    }
    const auto depth = call.tensor("self").shape.back().fixed();
    const auto stretches = std::max<std::int64_t>((depth + kExactDepth - 1) / kExactDepth, 1);
    const auto length = (depth + stretches - 1) / stretches;
    const auto in_stretches = [&](const std::string& name, std::size_t axis) {
        const auto given = call.tensor(name);
        auto shape = given.shape;
        shape[axis] = stretches * length;
        const auto widened =
            call.map(axis == 0 ? "right" : "left", given.shape, given.each().as(DType::Float32));
        return call.padded(widened, {0, 0}, shape, Expr(0.0).as(DType::Float32))
            .split(axis, length)
            .moved(axis, 0);
    };
    const auto left = in_stretches("self", 1);
    const auto sums = product(call, "product", left, in_stretches("mat2", 0));
    // Whole numbers this large get no vector code.
    const auto type = call.is_read_as_float() ? DType::Float32 : DType::Int32;
    const auto stretch = [&](std::int64_t place) { return sums.narrowed(0, place, 1).each().as(type); };
    auto total = stretch(0);
    for (std::int64_t place = 1; place < stretches; ++place) total = total + stretch(place);
    return {call.reshape(call.map("sum", sums.narrowed(0, 0, 1).shape, total), call.shape())};
}

/// At each index of `over`, an element of that entry of `table` which `index` names there.
Expr picked(const View& table, const View& index, const Extents& over) {
    auto access = table.narrowed(0, 0, 1).access(over);
    access.lookups.push_back({index.access(over), table.strides.front(), table.shape.front(), Index::Given});
    return Expr(access);
}

/// Rows in groups, each with a matrix of its own. They are dealt into blocks of one group each, which makes
/// this a batch of products whose size is known.
Views grouped_matmul(Call& call) {
    const auto rows = call.tensor("self");
    const auto matrices = call.tensor("mat2");
    if (call.has("bias") || matrices.rank() != 3)
        throw Unsupported(
            "the built-in generator lowers aten._grouped_mm only with a matrix for each group, and no bias");
    if (rows.rank() == 3) return matmul(call);
    const auto count = rows.shape.front().fixed();
    const auto groups = matrices.shape.front().fixed();
    const auto block = static_cast<std::int64_t>(
        std::clamp<std::uint64_t>(std::bit_ceil(static_cast<std::uint64_t>(count / groups)), 16, 128));
    const auto blocks = std::min(count / block + groups, count);
    const auto real = [](std::int64_t number) { return static_cast<double>(number); };
    const auto position = [](std::size_t axis, const Extents& over) {
        return position_along(axis, over).as(DType::Float32);
    };

    const auto ends = call.map("ends", {groups}, call.tensor("offs").each().as(DType::Float32));
    const Extents pairs{groups, groups};
    const auto starts =
        call.reshape(call.reduce("starts", pairs, {1}, Reduction::Max,
                                 less(position(1, pairs), position(0, pairs)) * ends.at(pairs)),
                     {groups});
    const auto taken = call.map(
        "blocks", {groups}, round_down((ends.each() - starts.each() + real(block - 1)) * (1 / real(block))));
    const auto block_ends = call.scan("block_ends", {groups}, 0, Reduction::Sum, taken.each());
    const auto shift =
        call.map("shift", {groups}, (block_ends.each() - taken.each()) * real(block) - starts.each());
    // A column, of how many groups have ended by each place.
    const auto group_of = [&](std::string_view purpose, const View& limits, std::int64_t places) {
        const Extents over{places, groups};
        return call.reduce(purpose, over, {1}, Reduction::Sum,
                           less_equal(limits.at(over), position(0, over)));
    };
    const auto group = group_of("group_of_block", block_ends, blocks);
    const Extents lines{blocks, block};
    const auto source = call.map(
        "source", lines, position(0, lines) * real(block) + position(1, lines) - picked(shift, group, lines));
    const Extents column{count, 1};
    const auto place = call.map(
        "place", column, position(0, column) + picked(shift, group_of("group_of_row", ends, count), column));

    const Extents dealt{blocks, block, rows.shape.back()};
    const Extents chosen{blocks, matrices.shape[1], matrices.shape[2]};
    const auto order = matrices.strides[1] == 1 ? Axes{0, 2, 1} : Axes{};
    const auto left = call.map("dealt", dealt, picked(rows, source.with_axis(2), dealt));
    const auto sums =
        product(call, "product", left,
                call.map("chosen", chosen, picked(matrices, group.with_axis(2), chosen), order));
    return {call.map("grouped", call.shape(),
                     picked(call.reshape(sums, {blocks * block, chosen.back()}), place, call.shape()))};
}

Views matmul_and_add(Call& call) {
    auto sum =
        product(call, "product", call.tensor("mat1"), call.tensor("mat2")).each() * call.element("alpha");
    if (call.number("beta") != 0) sum = sum + call.element("self") * call.element("beta");
    return {call.map("linear", call.shape(), sum)};
}

/// The scores, scaled and masked. `by_group` splits the axis of heads where several share a key.
View attention_scores(Call& call, const std::function<View(const View&)>& by_group, const View& key) {
    auto shape = call.shape();
    shape.back() = key.shape.back();
    auto query_shape = shape;
    query_shape.back() = call.tensor("query").shape.back();
    const auto products = product(call, "scores", by_group(call.tensor("query").expanded(query_shape)), key);
    const auto& space = products.shape;
    auto score = products.each() *
                 (call.has("scale") ? call.number("scale") : 1 / std::sqrt(query_shape.back().fixed()));
    if (call.flag("is_causal"))
        score = where(less(position_along(space.size() - 2, space), position_along(space.size() - 1, space)),
                      -kInfinity, score);
    if (call.has("attn_mask")) {
        const auto mask = by_group(call.tensor("attn_mask").expanded(shape)).each();
        score = call.word("attn_mask") == "bool" ? where(mask, score, -kInfinity) : score + mask;
    }
    return call.map("masked", space, score);
}

/// The weights are normalised after the second product, where there are fewer numbers to scale.
Views attention(Call& call) {
    if (call.flag("dropout_p"))
        throw Unsupported("the built-in generator cannot lower attention with dropout");
    const auto rank = call.shape().size();
    auto key = call.tensor("key");
    auto value = call.tensor("value");
    const bool is_grouped = call.flag("enable_gqa") && rank >= 3;
    const auto group = is_grouped ? call.shape()[rank - 3] / key.shape[key.rank() - 3] : 1;
    const auto by_group = [&](const View& view) { return is_grouped ? view.split(rank - 3, group) : view; };
    if (is_grouped) {
        key = key.with_axis(key.rank() - 2);
        value = value.with_axis(value.rank() - 2);
    }

    const auto scores = attention_scores(call, by_group, key.moved(key.rank() - 1, key.rank() - 2));
    const auto& space = scores.shape;
    const Axes keys{space.size() - 1};
    const auto largest = call.reduce("largest", space, keys, Reduction::Max, scores.each());
    // A query that may attend to nothing gives zeros.
    const double lowest = call.type() == DType::Float64 ? std::numeric_limits<double>::lowest()
                                                        : std::numeric_limits<float>::lowest();
    const auto shift = call.map("shift", largest.shape, maximum(largest.each(), lowest));
    const auto weights = call.map("weights", space, exponential(scores.each() - shift.at(space)));
    const auto total = call.reduce("total", space, keys, Reduction::Sum, weights.each());
    const auto scale = call.map("scale", total.shape, where(total.each(), 1.0 / total.each(), 0.0));
    const auto mixed = product(call, "mixed", weights, value);
    return {
        call.reshape(call.map("attention", mixed.shape, mixed.each() * scale.at(mixed.shape)), call.shape())};
}

}  // namespace

Rules product_rules() {
    return {{"mm", matmul},
            {"bmm", matmul},
            {"_int_mm", integer_matmul},
            {"_grouped_mm", grouped_matmul},
            {"addmm", matmul_and_add},
            {"scaled_dot_product_attention", attention}};
}

}  // namespace evokernel::compiler
