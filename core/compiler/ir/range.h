#pragma once

#include <optional>

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// Bounds on a value, which is then no NaN either. Nothing is known of most floating values.
struct Range {
    Number low = 0;
    Number high = 0;
    bool is_whole = true;

    Number reach() const { return std::max(-low, high); }
    bool fits(DType type) const { return low >= least_of(type) && high <= greatest_of(type); }

    /// Whether it is all whole numbers, on which float32's sums, products and quotients are still exact.
    bool is_small() const { return is_whole && reach() < kWholeNumbersInFloat32; }
};

using KnownRange = std::optional<Range>;

KnownRange range_of(DType type);
KnownRange hull(const KnownRange& a, const KnownRange& b);

/// The positions that a load from `kCounting` gives over `extents`.
KnownRange positions_of(const Access& load, const Extents& extents);

/// For a shift by a few fixed bits, or a fixed mask of the lowest bits: two to the power of their number.
std::optional<Number> unit_of_bits(Op op, const Range& right);

/// What an operation on values in `x` comes to, before it wraps or is rounded. Not for a load.
KnownRange unwrapped_range(const Expr& term, const std::vector<KnownRange>& x);

/// The same, once it is held in `type`.
KnownRange held_in(DType type, const KnownRange& unwrapped);

/// Every running result of a reduction of up to `count` terms.
KnownRange reduced_range(Reduction reduction, const KnownRange& terms, const Size& count);

}  // namespace evokernel::compiler
