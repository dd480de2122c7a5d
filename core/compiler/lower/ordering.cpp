#include <cmath>

#include "core/compiler/lower/call.h"

// Sorts and top-k. As in PyTorch, NaN is the greatest of all, and the first of equals comes first.
namespace evokernel::compiler {
namespace {

/// Up to here, a top-k takes its elements one by one. Each costs two passes.
constexpr std::int64_t kMostSelected = 32;

/// Counting compares every pair.
constexpr std::int64_t kLongestCounted = 16384;

struct Ordering {
    View source;
    std::size_t axis = 0;
    bool is_descending = false;
};

Ordering ordering_of(Call& call, const std::string& direction) {
    auto source = call.tensor("self");
    if (source.rank() == 0)
        throw Unsupported("the built-in generator cannot lower aten.{} on 0-d tensors", call.op());
    return {source, call.axis("dim", source.rank()), call.flag(direction)};
}

Views by_selection(Call& call, const Ordering& how, std::int64_t count) {
    const auto& [source, axis, is_descending] = how;
    const auto& shape = source.shape;
    const auto x = source.each();
    const auto place = position_along(axis, shape);
    const auto length = number_of(shape[axis], shape, DType::Int64);
    const bool has_nan = is_floating(source.type);
    const auto is_number = has_nan ? equal(x, x) : Expr(1.0);
    const auto last =
        has_nan ? Expr(is_descending ? -kInfinity : kInfinity)
                : call.reduce("last", shape, {axis}, is_descending ? Reduction::Min : Reduction::Max, x)
                      .at(shape);
    const auto values = call.allocate("values", call.shape());
    const auto positions = call.allocate("positions", DType::Int64, call.shape());
    Expr is_taken = 0.0;
    for (std::int64_t rank = 0; rank < count; ++rank) {
        // A maximum passes NaN on, which is right. A minimum must pass over it.
        const auto key = where(is_taken, last, is_descending ? x : where(is_number, x, last));
        const auto extreme =
            call.reduce("extreme", shape, {axis}, is_descending ? Reduction::Max : Reduction::Min, key);
        // Where no number is the extreme, the first NaN is found, a whole length further on.
        const auto never = length * 2.0;
        const auto candidate =
            where(equal(x, extreme.at(shape)), place, where(is_number, never, place + length));
        const auto found =
            call.reduce("found", shape, {axis}, Reduction::Min, where(is_taken, never, candidate));
        const auto row_length = number_of(shape[axis], found.shape, DType::Int64);
        const auto is_within = less(found.each(), row_length);
        const auto position =
            call.map("position", found.shape, where(is_within, found.each(), found.each() - row_length));
        call.store(values.narrowed(axis, rank, 1),
                   has_nan ? where(is_within, extreme.each(), std::nan("")) : extreme.each());
        call.store(positions.narrowed(axis, rank, 1), position.each());
        if (rank + 1 < count)
            is_taken = call.map("taken", shape, maximum(is_taken, equal(place, position.at(shape)))).each();
    }
    return {values, positions};
}

/// Each element's rank is the number of those that come before it.
Views by_counting(Call& call, const Ordering& how) {
    const auto& [source, axis, is_descending] = how;
    const auto& shape = source.shape;
    if (shape[axis].largest() > kLongestCounted)
        throw Unsupported(
            "the built-in generator sorts up to {} elements, and takes the top {} of any number",
            kLongestCounted, kMostSelected);
    auto pairs = shape;
    pairs.push_back(shape[axis]);
    const auto end = source.rank();
    const auto own = source.with_axis(end).at(pairs);
    const auto other = source.moved(axis, end - 1).with_axis(axis).at(pairs);
    const auto is_earlier = less(position_along(end, pairs), position_along(axis, pairs));
    auto is_before =
        where(equal(other, own), is_earlier, is_descending ? less(own, other) : less(other, own));
    if (is_floating(source.type)) {
        const double if_only_own_is_nan = is_descending ? 0 : 1;
        is_before = where(equal(own, own), where(equal(other, other), is_before, 1 - if_only_own_is_nan),
                          where(equal(other, other), if_only_own_is_nan, is_earlier));
    }
    const auto counts = call.reshape(call.reduce("count", pairs, {end}, Reduction::Sum, is_before), shape);
    const auto ranks = call.map("rank", shape, counts.each().as(DType::Int64));
    const auto placed = [&](const View& result, const Expr& value) {
        auto access = result.access(shape);
        access.lookups.push_back({ranks.access(shape), result.strides[axis], shape[axis], Index::Given});
        access.strides[axis] = 0;
        call.scatter(access, shape, value);
        return result.narrowed(axis, 0, call.shape()[axis]);
    };
    return {placed(call.allocate("sorted", shape), source.each()),
            placed(call.allocate("positions", DType::Int64, shape), position_along(axis, shape))};
}

Views top_k(Call& call) {
    const auto how = ordering_of(call, "largest");
    const auto count = call.shape()[how.axis];
    return count.is_fixed() && count.fixed() > 0 && count.fixed() <= kMostSelected
               ? by_selection(call, how, count.fixed())
               : by_counting(call, how);
}

}  // namespace

Rules ordering_rules() {
    return {{"topk", top_k},
            {"sort", [](Call& call) { return by_counting(call, ordering_of(call, "descending")); }}};
}

}  // namespace evokernel::compiler
