#include <cmath>
#include <limits>
#include <set>

#include "core/base/mapped.h"
#include "core/compiler/ir/range.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr auto kFloat = DType::Float32;

/// Bounds on a floating value that may still be NaN, as after a clamp.
struct Limits {
    Number low = -std::numeric_limits<Number>::infinity();
    Number high = std::numeric_limits<Number>::infinity();

    bool fit(DType type) const { return low >= least_of(type) && high <= greatest_of(type); }
};

/// What is known of a value, or of all that a buffer holds.
struct Known {
    KnownRange range;
    bool is_unchanged = false;  ///< float32 holds it exactly
    Limits limits;
};

/// What float32 can make of a value of any type.
struct Carried : Known {
    std::optional<Expr> nearest;  ///< the nearest float32, if arithmetic in float32 alone can find it

    bool is_small() const { return nearest && range && range->is_small(); }
};

Access in_float32(Access access) {
    access.change_all([](Access& each) { each.type = kFloat; });
    access.fill = cast_to(kFloat, access.fill);
    return access;
}

/// A whole number below 2^31, wrapped into a type of 8 or 16 bits.
Expr wrapped(const Expr& whole, DType type) {
    const auto count = static_cast<double>(greatest_of(type) - least_of(type) + 1);
    return whole - round_down(whole * (1 / count) + (least_of(type) < 0 ? 0.5 : 0.0)) * count;
}

Limits limits_of(const Expr& term, const std::vector<Carried>& x) {
    const auto op = term.op();
    if (term.type() != kFloat) return {};
    if (op == Op::Constant) return {cast_to(kFloat, term.constant()), cast_to(kFloat, term.constant())};
    const auto& [low, high] = x.front().limits;
    if (op == Op::Maximum) return {std::max(low, x[1].limits.low), std::max(high, x[1].limits.high)};
    if (op == Op::Minimum) return {std::min(low, x[1].limits.low), std::min(high, x[1].limits.high)};
    if (gives_whole_number(op)) return {std::floor(low), std::ceil(high)};
    if (op != Op::RoundToFloat16 && op != Op::RoundToBFloat16) return {};
    const auto type = op == Op::RoundToFloat16 ? DType::Float16 : DType::BFloat16;
    return {cast_to(type, low), cast_to(type, high)};
}

/// As `to_whole` in resources/kernels/exact/whole.h.
Expr cast_to_whole(const Expr& x, const Limits& limits, DType type) {
    const auto whole = truncated(x);
    const bool is_narrow = element_bytes(type) < 4;
    const auto least = static_cast<double>(least_of(is_narrow ? DType::Int32 : type));
    if (is_narrow && limits.fit(type)) return where(equal(whole, whole), whole, 0);
    return where(less(absolute(whole), -least), is_narrow ? wrapped(whole, type) : whole,
                 is_narrow ? 0 : least);
}

/// Rounding keeps order, and a whole number that it moves is beyond every small one.
bool compares_alike(const Expr& left, const Carried& a, const Carried& b) {
    return (a.is_unchanged && b.is_unchanged) ||
           (!is_floating(left.type()) && (a.is_small() || b.is_small()));
}

/// Arithmetic on small whole numbers, whose result is small before it wraps.
std::optional<Expr> whole_arithmetic(const Expr& term, const std::vector<Expr>& x, const Range& last,
                                     const Range& unwrapped) {
    auto result = x.front();
    if (const auto unit = unit_of_bits(term.op(), last)) {
        const auto factor = static_cast<double>(*unit);
        const auto high = round_down(x[0] * (1 / factor));
        result = term.op() == Op::And          ? x[0] - high * factor
                 : term.op() == Op::ShiftRight ? high
                                               : x[0] * factor;
    } else if (term.op() == Op::Divide) {
        result = truncated(x[0] / x[1]);
    } else if (term.op() == Op::Remainder) {
        result = x[0] - truncated(x[0] / x[1]) * x[1];
    } else if (term.op() != Op::Convert) {
        result = Expr::apply(term.op(), x);
    }
    return unwrapped.fits(term.type()) ? result : wrapped(result, term.type());
}

/// `x` are the operands, each of which has a nearest float32.
void find_nearest(Carried& result, const Expr& term, const std::vector<Carried>& x,
                  const KnownRange& unwrapped) {
    const auto floats = mapped(x, [](const Carried& operand) { return *operand.nearest; });
    const auto op = term.op();
    const auto& first = term.operands().front();
    const bool passes_one_on = is_choice(op) || op == Op::Maximum || op == Op::Minimum;
    if (passes_one_on) {
        if (is_choice(op) && !compares_alike(first, x[0], x[1])) return;
        result.nearest = Expr::apply(op, floats);
        result.is_unchanged |= std::ranges::all_of(std::span(x).last(2), &Carried::is_unchanged);
    } else if (op == Op::Convert && (is_floating(term.type()) || !is_floating(first.type())) &&
               (is_floating(term.type()) || unwrapped->fits(term.type()))) {
        result.nearest = floats.front();
        result.is_unchanged |= x.front().is_unchanged;
    } else if (op == Op::Convert && is_floating(first.type())) {
        if (!x.front().is_unchanged) return;
        const bool fits = unwrapped && unwrapped->fits(term.type());
        result.nearest =
            fits ? truncated(floats.front()) : cast_to_whole(floats.front(), x.front().limits, term.type());
        result.is_unchanged = true;
    } else if (term.type() == kFloat) {
        result.nearest = Expr::apply(op, floats);
    } else if (std::ranges::all_of(x, &Carried::is_small) && unwrapped && unwrapped->is_small()) {
        result.nearest = whole_arithmetic(term, floats, *x.back().range, *unwrapped);
    }
}

class Carrier {
public:
    explicit Carrier(Program& program) : program_(program), contents_(program.buffers.size()) {
        for (BufferId id = 0; id < program.buffers.size(); ++id) {
            const auto& buffer = program.buffers[id];
            if (buffer.storage == Storage::Output) wanted_exactly_.insert(id);
            if (buffer.storage != Storage::Input && !buffer.overwrites) continue;
            const auto range = range_of(buffer.dtype);
            contents_[id] = {range, arithmetic_of(buffer.dtype) == kFloat || (range && range->is_small())};
        }
        for (const auto& stage : program.stages) results_.push_back(follow(stage));
    }

    void rewrite() {
        // A buffer may be read between its writers, so one pass backwards need not be enough.
        for (std::size_t known = SIZE_MAX;
             std::exchange(known, wanted_exactly_.size()) != wanted_exactly_.size();) {
            for (auto position = program_.stages.size(); position-- > 0;) note_needs(position);
        }
        for (std::size_t position = 0; position < program_.stages.size(); ++position) {
            auto& stage = program_.stages[position];
            auto& buffer = program_.buffers[stage.store.buffer];
            buffer.holds_bytes |= buffer.dtype == DType::Int8;
            if (buffer.storage == Storage::Temporary && (contents_[stage.store.buffer]->is_unchanged ||
                                                         !wanted_exactly_.contains(stage.store.buffer)))
                buffer.dtype = kFloat;
            if (!is_carried(position)) continue;
            stage.value = *results_[position].nearest;
            stage.store = in_float32(stage.store);
        }
    }

private:
    Carried loaded(const Access& load, const Extents& extents) const {
        Carried result{load.counts() ? Known{positions_of(load, extents)}
                                     : contents_[load.buffer].value_or(Known{})};
        if (!load.bounds.empty()) {
            result.range = hull(result.range, unwrapped_range(Expr(load.fill, load.type), {}));
            result.is_unchanged &= cast_to(kFloat, load.fill) == load.fill;
            result.limits = {};
        }
        result.range = held_in(load.type, result.range);
        result.nearest = Expr(in_float32(load));
        // Vectors count on from their first lane, in float32.
        const bool moves = std::ranges::any_of(load.strides, [](const Size& stride) { return stride != 0; });
        if (load.counts() && moves && !result.is_small()) result.nearest.reset();
        return result;
    }

    Carried carried(const Expr& value, const Extents& extents) const {
        std::unordered_map<const void*, Carried> seen;
        return fold(value, seen, [&](const Expr& term, const std::vector<Carried>& x) {
            Carried result;
            if (term.op() == Op::Load) {
                result = loaded(term.access(), extents);
            } else {
                const auto unwrapped = unwrapped_range(term, mapped(x, &Carried::range));
                result.range = held_in(term.type(), unwrapped);
                result.limits = limits_of(term, x);
                if (term.op() == Op::Constant) {
                    result.nearest = term.as(kFloat);
                    result.is_unchanged = !std::islessgreater(result.nearest->constant(), term.constant());
                } else if (std::ranges::all_of(
                               x, [](const Carried& each) { return each.nearest.has_value(); })) {
                    find_nearest(result, term, x, unwrapped);
                }
            }
            result.is_unchanged |= term.type() == kFloat || (result.range && result.range->is_small());
            return result;
        });
    }

    /// What `stage` stores, which joins what is known of its buffer.
    Carried follow(const Stage& stage) {
        const auto type = stage.value.type();
        auto& contents = contents_[stage.store.buffer];
        auto result = carried(stage.value, stage.extents);
        const auto accumulate = [&](const KnownRange& unwrapped) {
            const bool stays_small = unwrapped && unwrapped->is_small() && unwrapped->fits(type);
            result.range = held_in(type, unwrapped);
            result.is_unchanged = type == kFloat || (result.range && result.range->is_small());
            if (type != kFloat && !stays_small) result.nearest.reset();
        };
        if (const auto addend = addend_of(stage)) {
            const auto added =
                reduced_range(Reduction::Sum, carried(*addend, stage.extents).range, stage.terms());
            accumulate(unwrapped_range(stage.value, {contents->range, added}));
        } else if (stage.kind == StageKind::Scatter) {
            if (stage.value.op() == Op::Multiply && stage.value.reads(stage.store.buffer))
                accumulate(std::nullopt);
        } else if (!stage.is_map() && stage.reduction <= Reduction::Product) {
            accumulate(reduced_range(stage.reduction, result.range, stage.terms()));
        }
        // A store in 16 bits rounds once more.
        if (!stage.is_map() || program_.buffers[stage.store.buffer].dtype != kFloat) result.limits = {};
        contents = contents ? Known{hull(contents->range, result.range),
                                    contents->is_unchanged && result.is_unchanged}
                            : Known(result);
        return result;
    }

    bool is_carried(std::size_t position) const {
        const auto& result = results_[position];
        return result.nearest &&
               (result.is_unchanged || !wanted_exactly_.contains(program_.stages[position].store.buffer));
    }

    void note_needs(std::size_t position) {
        const auto& stage = program_.stages[position];
        for (const auto& access : stage.accesses()) {
            for (const auto& lookup : access.lookups) {
                if (lookup.extent.upper_bound() >= kWholeNumbersInFloat32)
                    wanted_exactly_.insert(lookup.index.buffer);
            }
        }
        if (is_carried(position)) return;
        for (const auto& load : loads_of(stage.value)) wanted_exactly_.insert(load.buffer);
    }

    Program& program_;
    std::vector<std::optional<Known>> contents_;  ///< of each buffer, once it has any
    std::vector<Carried> results_;                ///< of each stage
    std::set<BufferId> wanted_exactly_;           ///< the nearest float32 would not do for some reader
};

}  // namespace

void carry_in_float32(Program& program) { Carrier(program).rewrite(); }

void leave_rounding_to_stores(Program& program) {
    const auto readers = program.readers();
    for (auto& stage : program.stages) {
        const auto type = program.buffers[stage.store.buffer].dtype;

        if (has_sixteen_bit_floats(type) && stage.is_map() &&
            stage.value.op() == (type == DType::Float16 ? Op::RoundToFloat16 : Op::RoundToBFloat16) &&
            readers[stage.store.buffer].empty())
            stage.value = Expr(stage.value.operands().front());
    }
}

}  // namespace evokernel::compiler
