#include "core/compiler/ir/range.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace evokernel::compiler {
namespace {

// Below this, rounding to float32 moves a value by less than one.
constexpr Number kLargestFraction = 1 << 22;

KnownRange of_two(Op op, DType type, const Range& a, const Range& b) {
    const bool is_whole = a.is_whole && b.is_whole;
    switch (op) {
        case Op::Add: return Range{a.low + b.low, a.high + b.high, is_whole};
        case Op::Subtract: return Range{a.low - b.high, a.high - b.low, is_whole};
        case Op::Multiply: {
            const auto [low, high] =
                std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
            return Range{low, high, is_whole};
        }
        case Op::Maximum: return Range{std::max(a.low, b.low), std::max(a.high, b.high), is_whole};
        case Op::Minimum: return Range{std::min(a.low, b.low), std::min(a.high, b.high), is_whole};
        default: break;
    }
    if (const auto unit = is_floating(type) ? std::nullopt : unit_of_bits(op, b)) {
        if (op == Op::And) return Range{0, *unit - 1};
        const auto factor = op == Op::ShiftLeft ? *unit : 1 / *unit;
        return Range{std::floor(a.low * factor), std::floor(a.high * factor)};
    }
    if (is_floating(type) || (b.low <= 0 && b.high >= 0)) return std::nullopt;
    if (op == Op::Divide) {
        const auto [low, high] =
            std::minmax({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
        return Range{std::floor(low), std::ceil(high)};
    }
    if (op == Op::Remainder) return Range{a.low < 0 ? 1 - b.reach() : 0, a.high > 0 ? b.reach() - 1 : 0};
    return std::nullopt;
}

}  // namespace

std::optional<Number> unit_of_bits(Op op, const Range& right) {
    constexpr Number kLongestShift = 7;  // that every type has
    if (right.low != right.high || right.low < 0) return std::nullopt;
    if ((op == Op::ShiftLeft || op == Op::ShiftRight) && right.low <= kLongestShift)
        return std::exp2(right.low);
    const bool is_low_mask =
        op == Op::And && right.is_small() && std::has_single_bit(static_cast<unsigned>(right.low) + 1);
    return is_low_mask ? std::optional(right.low + 1) : std::nullopt;
}

KnownRange range_of(DType type) {
    return is_floating(type) ? KnownRange{} : Range{least_of(type), greatest_of(type)};
}

KnownRange hull(const KnownRange& a, const KnownRange& b) {
    if (!a || !b) return std::nullopt;
    return Range{std::min(a->low, b->low), std::max(a->high, b->high), a->is_whole && b->is_whole};
}

KnownRange positions_of(const Access& load, const Extents& extents) {
    Range range{static_cast<Number>(load.offset.lower_bound()),
                static_cast<Number>(load.offset.upper_bound())};
    const auto walk = [&](const Size& stride, const Size& extent) {
        const auto distance = stride * (extent - 1);
        range.low += std::min<Number>(distance.lower_bound(), 0);
        range.high += std::max<Number>(distance.upper_bound(), 0);
    };
    for (std::size_t axis = 0; axis < extents.size(); ++axis) walk(load.strides[axis], extents[axis]);
    for (const auto& lookup : load.lookups) walk(lookup.pitch, lookup.extent);
    return range;
}

KnownRange unwrapped_range(const Expr& term, const std::vector<KnownRange>& x) {
    const auto op = term.op();
    if (op == Op::Constant) {
        const auto value = cast_to(term.type(), term.constant());
        return std::isfinite(value) ? Range{value, value, value == std::floor(value)} : KnownRange{};
    }
    if (is_choice(op)) return hull(x[2], x[3]);
    if (std::ranges::any_of(x, std::logical_not{})) return std::nullopt;
    const auto& a = *x[0];
    if (x.size() == 2) return of_two(op, term.type(), a, *x[1]);
    if (op == Op::Absolute) return Range{0, a.reach(), a.is_whole};
    if (op == Op::Convert && is_floating(term.type())) return a;
    if (op == Op::Convert || gives_whole_number(op)) return Range{std::floor(a.low), std::ceil(a.high)};
    return std::nullopt;
}

KnownRange held_in(DType type, const KnownRange& unwrapped) {
    if (!is_floating(type)) return unwrapped && unwrapped->fits(type) ? unwrapped : range_of(type);
    if (!unwrapped || unwrapped->is_small()) return unwrapped;
    if (unwrapped->reach() > kLargestFraction) return std::nullopt;
    return Range{std::floor(unwrapped->low), std::ceil(unwrapped->high), false};
}

KnownRange reduced_range(Reduction reduction, const KnownRange& terms, const Size& count) {
    if (!terms || !terms->is_whole) return std::nullopt;
    const auto most = static_cast<Number>(count.upper_bound());
    if (reduction == Reduction::Sum)
        return Range{std::min(terms->low, 0.0L) * most, std::max(terms->high, 0.0L) * most};
    if (reduction == Reduction::Product) return terms->reach() <= 1 ? Range{-1, 1} : KnownRange{};
    return terms;
}

}  // namespace evokernel::compiler
