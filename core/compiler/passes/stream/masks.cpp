#include <cmath>

#include "core/compiler/ir/contraction.h"
#include "core/compiler/passes/stream/region.h"

namespace evokernel::compiler::streaming {
namespace {

/// A sum of multiples of the indices, and of at most one number from memory.
struct Affine {
    Access position;
    std::optional<Access> load;
    std::int64_t sign = 0;  ///< of the load
};

bool add_to(Affine& sum, const Expr& term, std::int64_t factor) {
    const auto& x = term.operands();
    const auto is_whole = [](const Expr& each) {
        return each.op() == Op::Constant && each.constant() == std::floor(each.constant()) &&
               std::abs(each.constant()) < kWholeNumbersInFloat32;
    };
    if (is_whole(term)) {
        sum.position.offset += factor * std::lround(term.constant());
    } else if (term.op() == Op::Add || term.op() == Op::Subtract) {
        return add_to(sum, x[0], factor) && add_to(sum, x[1], term.op() == Op::Add ? factor : -factor);
    } else if (term.op() == Op::Multiply) {
        return is_whole(x[1]) && std::abs(x[1].constant()) == 1 &&
               add_to(sum, x[0], factor * std::lround(x[1].constant()));
    } else if (term.op() != Op::Load || !term.access().lookups.empty() || !term.access().bounds.empty()) {
        return false;
    } else if (term.access().counts()) {
        sum.position.offset += term.access().offset * factor;
        for (std::size_t axis = 0; axis < sum.position.strides.size(); ++axis)
            sum.position.strides[axis] += term.access().strides[axis] * factor;
    } else {
        if (std::exchange(sum.load, term.access())) return false;
        sum.sign = factor;
    }
    return true;
}

/// A comparison of a term's position, which comes out one way before some term and the other way from there
/// on.
struct Flip {
    bool holds_beyond = false;
    Access position;             ///< of that term
    std::optional<Access> load;  ///< which is added to that
};

std::optional<Flip> as_flip(const Expr& choice, const Stage& stage, std::size_t axis) {
    Affine difference{{kCounting, 0, Extents(stage.extents.size())}};
    if ((choice.op() != Op::IfLess && choice.op() != Op::IfLessEqual) ||
        !add_to(difference, choice.operands()[0], 1) || !add_to(difference, choice.operands()[1], -1))
        return std::nullopt;
    auto& [position, load, sign] = difference;
    const auto slope = std::exchange(position.strides[axis], 0);
    if (slope.magnitude() != 1 || (load && sign != -slope)) return std::nullopt;
    const bool holds_beyond = slope == -1;
    for (auto& stride : position.strides) stride *= -slope;
    position.offset = -slope * position.offset + (holds_beyond == (choice.op() == Op::IfLess) ? 1 : 0);
    return Flip{holds_beyond, position, load};
}

/// A comparison, and how it comes out for the terms that it may hide.
struct Mask {
    Expr choice;
    bool holds = false;
};

/// How many terms come before a flip.
std::optional<Length> length_before(const Plan& plan, const Region& region, const Member& member, Flip flip) {
    const auto& stage = *member.stage;
    const auto axis = *member.axis;
    auto& [holds_beyond, position, load] = flip;
    Length length{std::exchange(position.offset, 0)};
    const auto moves = [](const Access& access) { return access.strides != Extents(access.strides.size()); };
    if (load) {
        const auto& nest = plan.nests[member.nest];
        if (moves(position) || load->varies_along(axis) || nest.writer_of(load->buffer) != nullptr ||
            region.writer_of(load->buffer) != nullptr || (region.spans_nests() && moves(*load)))
            return std::nullopt;
        length.load = load;
    } else if (region.spans_nests()) {
        // All the rows take the same pieces, so the longest decides.
        for (std::size_t each = 0; each < stage.extents.size(); ++each) {
            if (position.strides[each].lower_bound() < 0 && position.strides[each].upper_bound() > 0)
                return std::nullopt;
            if (position.strides[each] > 0)
                length.offset += position.strides[each] * (stage.extents[each] - 1);
        }
    } else if (moves(position)) {
        length.load = position;
    }
    if (length.load) length.load->strides.resize(plan.nests[member.nest].rows.size());
    return length;
}

using Known = std::optional<Number>;

/// What an operation comes to for a masked term. As in PyTorch's own attention, a weight of zero drops a
/// term.
Known masked_value(const Member& member, const Expr& term, const std::vector<Known>& x) {
    const auto& operands = term.operands();
    if (is_choice(term.op()) && x[0] && x[1]) {
        const auto truth =
            Expr::apply(term.op(), {Expr(*x[0], DType::Float32), Expr(*x[1], DType::Float32), 1.0, 0.0});
        return x[truth.is(1) ? 2 : 3];
    }
    if (is_choice(term.op()) && x[2] == x[3]) return x[2];
    const auto is_of_row = [&](std::size_t at) { return !varies_along(operands[at], *member.axis); };
    if ((term.op() == Op::RoundToFloat16 || term.op() == Op::RoundToBFloat16) && x[0] == 0) return 0;
    if (term.op() == Op::Exponential && x[0]) return std::exp(*x[0]);
    if (term.op() == Op::Subtract && x[0] == -kInfinity && !x[1] && is_of_row(1)) return x[0];
    for (std::size_t zero = 0; zero < 2 && term.op() == Op::Multiply; ++zero) {
        if (x[zero] == 0 && !x[1 - zero] && (is_of_row(1 - zero) || as_contraction(*member.stage))) return 0;
    }
    if (term.op() == Op::Divide && x[0] == 0 && !x[1] && is_of_row(1)) return 0;
    if (x.size() != 2 || !x[0] || !x[1]) return std::nullopt;
    const auto result = Expr::apply(term.op(), {Expr(*x[0], DType::Float32), Expr(*x[1], DType::Float32)});
    return result.op() == Op::Constant ? Known(result.constant()) : std::nullopt;
}

bool masks_every_accumulator(const Region& region, const Mask& mask) {
    const auto is_mask = [&](const Expr& term) {
        return term.op() == mask.choice.op() && std::ranges::all_of(std::array{0U, 1U}, [&](std::size_t at) {
                   return linearise(term.operands()[at]) == linearise(mask.choice.operands()[at]);
               });
    };
    const auto home = std::ranges::find_if(region.members, [&](const Member& member) {
        std::unordered_map<const void*, bool> seen;
        fold(member.stage->value, seen, [](const Expr&, const std::vector<bool>&) { return true; });
        return seen.contains(mask.choice.identity());
    });
    std::map<BufferId, Known> stored;
    for (const auto& member : region.members) {
        if (!member.axis) continue;
        std::unordered_map<const void*, Known> seen;
        const auto value =
            fold(member.stage->value, seen, [&](const Expr& term, const std::vector<Known>& x) {
                if (term.op() == Op::Constant) return Known(term.constant());
                if (term.op() == Op::Load) return stored[term.access().buffer];
                if (member.nest == home->nest && is_mask(term)) return x[mask.holds ? 2 : 3];
                return masked_value(member, term, x);
            });
        if (member.accumulates() ? value != identity_of(member.stage->reduction) : member.is_wanted_later)
            return false;
        if (member.stage->is_map()) stored[member.stage->store.buffer] = value;
    }
    return true;
}

void each_flip(const Region& region,
               const std::function<void(const Member&, const Expr&, const Flip&)>& visit) {
    for (const auto& member : region.members) {
        if (!member.axis) continue;
        std::unordered_map<const void*, bool> seen;
        fold(member.stage->value, seen, [&](const Expr& term, const std::vector<bool>&) {
            if (const auto flip = as_flip(term, *member.stage, *member.axis)) visit(member, term, *flip);
            return true;
        });
    }
}

const Limit* limit_at(const std::vector<Limit>& limits, Flip flip, std::size_t rows) {
    if (flip.load && flip.load->varies_along(rows)) return nullptr;
    flip.position.strides.resize(rows);
    if (flip.load) flip.load->strides.resize(rows);
    const auto found = std::ranges::find_if(
        limits, [&](const Limit& each) { return each.position == flip.position && each.load == flip.load; });
    return found == limits.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Length> unmasked_terms(const Plan& plan, const Region& region) {
    std::optional<Length> found;
    each_flip(region, [&](const Member& member, const Expr& choice, const Flip& flip) {
        const auto length = found ? std::nullopt : length_before(plan, region, member, flip);
        if (length && masks_every_accumulator(region, {choice, flip.holds_beyond})) found = length;
    });
    return found;
}

std::vector<Limit> limits_of(const Plan& plan, const Region& region, std::size_t rows, bool loads) {
    std::vector<Limit> limits;
    const auto can_read = [&](const Access& load) {
        return loads && !load.varies_along(rows) && !is_floating(plan.buffers[load.buffer].dtype) &&
               region.writer_of(load.buffer) == nullptr;
    };
    each_flip(region, [&](const Member& member, const Expr& choice, Flip flip) {
        if (member.axis != rows || (flip.load && !can_read(*flip.load)) ||
            limit_at(limits, flip, rows) != nullptr)
            return;
        flip.position.strides.resize(rows);
        if (flip.load) flip.load->strides.resize(rows);
        for (const bool is_end : {true, false}) {
            if (masks_every_accumulator(region, {choice, flip.holds_beyond == is_end}))
                return limits.push_back({flip.position, is_end, flip.load});
        }
    });
    return limits;
}

Expr within_limits(const Stage& stage, std::size_t axis, const std::vector<Limit>& limits) {
    std::unordered_map<const void*, Expr> seen;
    return fold(stage.value, seen, [&](const Expr& term, const std::vector<Expr>& x) {
        if (x.empty()) return term;
        const auto flip = as_flip(term, stage, axis);
        const auto* limit = flip ? limit_at(limits, *flip, axis) : nullptr;
        return limit == nullptr ? term.with(x) : x[flip->holds_beyond == limit->is_end ? 3 : 2];
    });
}

}  // namespace evokernel::compiler::streaming
