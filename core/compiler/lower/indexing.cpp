#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

/// Elements of a tensor that index tensors pick out: one for each index of `shape`.
struct Picked {
    Access access;
    Extents shape;
};

/// Picks along `axis` by an `index` of the same rank, as gather and scatter do.
Picked along_axis(const Call& call, const View& whole) {
    const auto index = call.tensor("index");
    if (whole.rank() == 0 || index.rank() == 0)
        throw Unsupported("the built-in generator cannot lower aten.{} on 0-d tensors", call.op());
    const auto axis = call.axis("dim", whole.rank());
    Access access{whole.buffer,
                  whole.offset,
                  whole.strides,
                  {{index.access(index.shape), whole.strides[axis], whole.shape[axis], Index::Given}},
                  whole.type};
    access.strides[axis] = 0;
    return {access, index.shape};
}

/// Picks as `whole[indices]` does in Python. The indices broadcast together, and their axes take the place of
/// those that they index if these are neighbours, or else come first.
Picked by_indices(const View& whole, const std::vector<std::optional<View>>& indices, Index kind) {
    Axes indexed;
    Extents common;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        if (!indices[axis]) continue;
        indexed.push_back(axis);
        const auto& shape = indices[axis]->shape;
        if (shape.size() > common.size()) common.insert(common.begin(), shape.size() - common.size(), 1);
        for (std::size_t i = 0; i < shape.size(); ++i) {
            if (shape[i] != 1) common[common.size() - shape.size() + i] = shape[i];
        }
    }
    auto others = axis_range(0, whole.rank());
    std::erase_if(others, [&](std::size_t axis) { return std::ranges::count(indexed, axis) > 0; });
    const auto place = indexed.back() - indexed.front() + 1 == indexed.size() ? indexed.front() : 0;
    auto rest = whole.permuted(others);
    for (std::size_t i = 0; i < common.size(); ++i) {
        rest = rest.with_axis(place + i);
        rest.shape[place + i] = common[i];
    }
    Picked picked{rest.access(rest.shape), rest.shape};
    for (const auto axis : indexed) {
        auto index = *indices[axis];
        for (auto trailing = place; trailing < others.size(); ++trailing)
            index = index.with_axis(index.rank());
        picked.access.lookups.push_back(
            {index.access(rest.shape), whole.strides[axis], whole.shape[axis], kind});
    }
    return picked;
}

Picked by_python_indices(const Call& call, const View& whole) {
    return by_indices(whole, call.optional_tensors("indices"), Index::FromEitherEnd);
}

Views gathered(Call& call, const Picked& picked) {
    return {call.reshape(call.map(call.op(), picked.shape, Expr(picked.access)), call.shape())};
}

Views index_select(Call& call) {
    const auto whole = call.tensor("self");
    std::vector<std::optional<View>> indices(call.axis("dim", whole.rank()));
    indices.emplace_back(call.tensor("index"));
    return gathered(call, by_indices(whole, indices, Index::Given));
}

Expr combined(const Call& call, std::string_view how, const Expr& old, const Expr& value) {
    if (how.empty()) return value;
    if (how == "sum" || how == "add") return call.dtype() == DType::Bool ? maximum(old, value) : old + value;
    if (how == "prod" || how == "multiply") return old * value;
    if (how == "amax") return maximum(old, value);
    if (how == "amin") return minimum(old, value);
    throw Unsupported("the built-in generator cannot scatter with reduce=\"{}\"", how);
}

Views scatter(Call& call) {
    const auto result = call.self_to_update();
    const auto [place, shape] = along_axis(call, result);
    const auto how = call.op() == "scatter_add" ? "sum" : call.has("reduce") ? call.word("reduce") : "";
    auto source = call.has("src") ? call.tensor("src") : View{};
    source.shape = shape;  // it may be larger than the index
    const auto value = call.has("src") ? source.each() : call.element("value", shape);
    // Storing any one of the values first leaves an extreme alone, but would count twice in a sum.
    if (call.has("include_self") && !call.flag("include_self"))
        call.scatter(place, shape, how == "sum" ? 0.0 : how == "prod" ? 1.0 : value);
    call.scatter(place, shape, combined(call, how, Expr(place), value));
    return {result};
}

Views index_put(Call& call) {
    const auto* how = call.flag("accumulate") ? "sum" : "";
    if (call.word("indices") == "bool") {
        const auto indices = call.optional_tensors("indices");
        auto mask = *indices.back();
        const auto value = call.tensor("values");
        if (element_count(value.shape) != 1 ||
            std::count(indices.begin(), indices.end(), std::nullopt) + 1 != std::ssize(indices))
            throw Unsupported("the built-in generator can store only one value through one mask");
        for (auto axis = indices.size() - 1 + mask.rank(); axis < call.shape().size(); ++axis)
            mask = mask.with_axis(mask.rank());
        const auto old = call.element("self");
        const auto replaced = combined(call, how, old, call.reshape(value, {}).at(call.shape()));
        return {call.map(call.op(), call.shape(), where(mask.at(call.shape()), replaced, old))};
    }
    const auto result = call.self_to_update();
    const auto [place, shape] = by_python_indices(call, result);
    call.scatter(place, shape, combined(call, how, Expr(place), call.element("values", shape)));
    return {result};
}

}  // namespace

Rules indexing_rules() {
    return {
        {"gather", [](Call& call) { return gathered(call, along_axis(call, call.tensor("self"))); }},
        {"index", [](Call& call) { return gathered(call, by_python_indices(call, call.tensor("self"))); }},
        {"embedding",
         [](Call& call) {
             return gathered(call, by_indices(call.tensor("weight"), {call.tensor("indices")}, Index::Given));
         }},
        {"index_select", index_select},
        {"scatter", scatter},
        {"scatter_add", scatter},
        {"scatter_reduce", scatter},
        {"index_put", index_put},
    };
}

}  // namespace evokernel::compiler
