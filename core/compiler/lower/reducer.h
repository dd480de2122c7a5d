#pragma once

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {

struct Moments {
    View mean;
    View variance;
};

/// Reduces expressions over some axes of one tensor. Results keep those axes, with length one.
struct Reducer {
    Call& call;
    View source;
    Axes axes;
    DType type = call.type();  ///< that the elements are taken in

    /// Over the call's `dim`, of its `self`.
    static Reducer over_dim(Call& call);

    Expr x() const { return source.each().as(type); }
    Expr at(const View& view) const { return view.at(source.shape); }
    Size count() const { return element_count(pick(source.shape, axes)); }

    View reduce(std::string_view purpose, Reduction reduction, const Expr& value) const {
        return call.reduce(purpose, source.shape, axes, reduction, value);
    }
    View then(std::string_view purpose, const View& reduced,
              const std::function<Expr(const Expr&)>& function) const {
        return call.map(purpose, reduced.shape, function(reduced.each()));
    }
    View average(std::string_view purpose, const Expr& value) const;

    /// The variance is of the centred values: the mean of squares less the squared mean would cancel.
    Moments moments() const;

    /// The same, first over `inner` alone, a few of the axes. Each such part is then read twice while it is
    /// in the cache, and the whole only once.
    Moments moments_by_parts(const Axes& inner) const;

    Views result(const View& reduced) const { return {call.reshape(reduced, call.shape())}; }
};

}  // namespace evokernel::compiler
