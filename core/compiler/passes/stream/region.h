#pragma once

#include "core/compiler/ir/nest.h"

// The stages that a stream takes in, before any of them is changed.
namespace evokernel::compiler::streaming {

/// Thrown with the reason why some stages cannot be streamed.
struct Obstacle {
    std::string reason;
};

struct Place {
    std::size_t nest = 0;
    std::size_t stage = 0;

    auto operator<=>(const Place&) const = default;
};

struct Member {
    std::size_t nest = 0;
    const Stage* stage = nullptr;
    std::optional<std::size_t> axis;  ///< along which it walks the terms; none if it has one value for a row
    bool is_wanted_later = false;     ///< its results are read outside the region

    /// Whether it combines the terms.
    bool accumulates() const { return axis && *axis >= stage->kept; }
};

struct Region {
    Place first;
    Place last;
    Size extent;  ///< of the terms
    std::vector<Member> members;

    bool spans_nests() const { return first.nest != last.nest; }
    const Member* writer_of(BufferId buffer) const;
};

/// The stages from `first` to `last`, and those before them that compute only their terms. `readers` counts
/// the stages that read each buffer. It takes in no nest before `earliest`. Throws Obstacle.
Region region_of(const Plan& plan, Place first, Place last, const std::vector<int>& readers,
                 std::size_t earliest = 0);

/// `value`, which is over the axes of a `writer`, where a `reader` reads that by `load`. Throws Obstacle
/// unless each term reads its own.
Expr seen_from(const Member& reader, const Access& load, const Member& writer, const Expr& value);

/// How many terms count, if a mask makes all later ones change no accumulator.
std::optional<Length> unmasked_terms(const Plan& plan, const Region& region);

/// Where masks begin and end each row's terms, in a region whose nests have the same first `rows` axes. With
/// `loads`, a limit may be read from a tensor.
std::vector<Limit> limits_of(const Plan& plan, const Region& region, std::size_t rows, bool loads);

/// What `stage`, whose terms lie along `axis`, computes within `limits`.
Expr within_limits(const Stage& stage, std::size_t axis, const std::vector<Limit>& limits);

}  // namespace evokernel::compiler::streaming
