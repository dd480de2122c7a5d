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
    // A processor broadcasts the left operand from where it lies, so that should be float32 and run along the
    // depth.
    const bool is_awkward = (call.dtype_of(left) != DType::Float32 && right.shape.back() != 1) ||
                            (left.strides.back() > 1 && right.shape.back() >= kColumnsWorthACopy);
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
            {"addmm", matmul_and_add},
            {"scaled_dot_product_attention", attention}};
}

}  // namespace evokernel::compiler
