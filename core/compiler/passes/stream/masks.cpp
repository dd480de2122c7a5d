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

/// A comparison of a term's position that comes out the same for all terms from some length on.
struct Mask {
    Expr choice;
    bool holds_beyond = false;
    Length length;
};

std::optional<Mask> as_mask(const Plan& plan, const Region& region, const Member& member,
                            const Expr& choice) {
    const auto& stage = *member.stage;
    const auto axis = *member.axis;
    Affine difference{{kCounting, 0, Extents(stage.extents.size())}};
    if (!add_to(difference, choice.operands()[0], 1) || !add_to(difference, choice.operands()[1], -1))
        return std::nullopt;
    auto& [position, load, sign] = difference;
    const auto slope = std::exchange(position.strides[axis], 0);
    if (slope.magnitude() != 1) return std::nullopt;
    const bool holds_beyond = slope == -1;
    Mask mask{choice,
              holds_beyond,
              {-slope * position.offset + (holds_beyond == (choice.op() == Op::IfLess) ? 1 : 0)}};
    for (auto& stride : position.strides) stride *= -slope;
    position.offset = 0;

    const auto moves = [](const Access& access) { return access.strides != Extents(access.strides.size()); };
    if (load) {
        const auto& nest = plan.nests[member.nest];
        if (sign != -slope || moves(position) || load->varies_along(axis) ||
            nest.writer_of(load->buffer) != nullptr || region.writer_of(load->buffer) != nullptr ||
            (region.spans_nests() && moves(*load)))
            return std::nullopt;
        mask.length.load = load;
    } else if (region.spans_nests()) {
        // All the rows take the same pieces, so the longest decides.
        for (std::size_t each = 0; each < stage.extents.size(); ++each) {
            if (position.strides[each].lower_bound() < 0 && position.strides[each].upper_bound() > 0)
                return std::nullopt;
            if (position.strides[each] > 0)
                mask.length.offset += position.strides[each] * (stage.extents[each] - 1);
        }
    } else if (moves(position)) {
        mask.length.load = position;
    }
    if (mask.length.load) mask.length.load->strides.resize(plan.nests[member.nest].rows.size());
    return mask;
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
    const auto is_of_row = [&](std::size_t at) { return !varies_along(operands[at], *member.axis); };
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
                if (member.nest == home->nest && is_mask(term)) return x[mask.holds_beyond ? 2 : 3];
                return masked_value(member, term, x);
            });
        if (member.accumulates() ? value != identity_of(member.stage->reduction) : member.is_wanted_later)
            return false;
        if (member.stage->is_map()) stored[member.stage->store.buffer] = value;
    }
    return true;
}

}  // namespace

std::optional<Length> unmasked_terms(const Plan& plan, const Region& region) {
    std::optional<Length> found;
    for (const auto& member : region.members) {
        if (!member.axis) continue;
        std::unordered_map<const void*, bool> seen;
        fold(member.stage->value, seen, [&](const Expr& term, const std::vector<bool>&) {
            const bool compares = term.op() == Op::IfLess || term.op() == Op::IfLessEqual;
            const auto mask = compares && !found ? as_mask(plan, region, member, term) : std::nullopt;
            if (mask && masks_every_accumulator(region, *mask)) found = mask->length;
            return true;
        });
    }
    return found;
}

}  // namespace evokernel::compiler::streaming
