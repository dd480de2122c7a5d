#pragma once

#include <optional>
#include <vector>

#include "core/compiler/ir/program.h"

// Changes to a stage's axes that leave what it computes alone.
namespace evokernel::compiler {

/// Makes two axes of `axis`, the second of length `inner`, which must divide it.
void split_axis(Stage& stage, std::size_t axis, const Size& inner);

/// Keeps the listed axes, in that order. The caller sets `kept`.
void arrange_axes(Stage& stage, const Axes& order);

/// Drops axes of length one, sorts the rest into memory order, and merges those that run on from each other.
void simplify_axes(Stage& stage);

/// Whether one more along `outer` is, for every access, the same as a whole pass along `inner`.
bool runs_on(const std::vector<Access>& accesses, const Extents& extents, std::size_t outer,
             std::size_t inner);

/// An index along one axis of a producer: `start + sum(factors[axis] * index[axis])` over a consumer's axes.
struct Coordinate {
    Size start;
    Extents factors;
};

/// Which iteration of `producer` wrote the element that `load` reads: a coordinate for each of its kept axes.
/// Splits `consumer`'s axes where they span several of those, and `load` with them. Nothing if there is no
/// such linear relation. The producer must fill its buffer.
std::optional<std::vector<Coordinate>> locate(Stage& consumer, Access& load, const Stage& producer);

/// A producer's value at those coordinates, over the `consumer_axes`. Any axes that it reduces follow them.
Expr value_at(const Stage& producer, const std::vector<Coordinate>& coordinates, std::size_t consumer_axes);

/// The first load from memory that varies along every axis longer than one. It sets the order of a walk.
std::optional<Access> main_load(const Expr& value, const Extents& extents);

/// For a map that changes the layout, the axis along which it reads; it writes along its last.
std::optional<std::size_t> transposed_axis(const Stage& stage);

}  // namespace evokernel::compiler
