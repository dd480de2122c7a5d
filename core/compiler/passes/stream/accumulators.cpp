#include "core/compiler/passes/stream/accumulators.h"

#include <limits>

#include "core/base/mapped.h"

namespace evokernel::compiler::streaming {
namespace {

constexpr double kGreatestFloat = std::numeric_limits<float>::max();

/// How a term depends on the results of earlier reductions. `x` depends on none, and `r` is a value of the
/// row.
struct Dependence {
    enum class Kind {
        None,
        Row,      ///< r
        Shifted,  ///< x - r
        Scaled,   ///< x exp(-r) times other values of the row
        Squared,  ///< (x - r)^2
        Matched,  ///< x == r ? one value : another, where r is the extreme of x
    };

    Kind kind = Kind::None;
    Expr value = 0.0;      ///< within the loop; for Shifted and Squared, just x
    Expr row = 0.0;        ///< r, or for Scaled what is added to the result
    Expr rescale = 1.0;    ///< for Scaled: what the sum so far is multiplied by, as r moves
    Expr factor = 1.0;     ///< likewise: what the result is multiplied by
    Expr otherwise = 0.0;  ///< for Matched
    Expr is_kept = 1.0;    ///< for Scaled: unless this holds of the row, the result is zero
};
using Kind = Dependence::Kind;

bool is_same(const Expr& a, const Expr& b) { return linearise(a) == linearise(b); }

/// An expression of the rows alone, for a stage with that many axes.
Expr over(std::size_t axes, const Expr& value) {
    return change_loads(value, [&](Access& load) { load.strides.resize(axes); });
}

class Rewriter {
public:
    Rewriter(Plan& plan, const Region& region, const Stream& stream)
        : plan_(plan), region_(region), stream_(stream) {}

    std::map<std::size_t, Rewritten> run() && {
        for (const auto& member : region_.members) {
            member_ = &member;
            const auto& stage = *member.stage;
            if (member.accumulates()) {
                accumulate(dependence_of(stage.value));
            } else if (member.axis) {
                walk(dependence_of(stage.value));
            } else {
                follow_row();
            }
        }
        return std::move(nests_);
    }

private:
    /// A value of the row that the region computes. The accesses are over the nest's rows.
    struct RowValue {
        bool is_dependent = false;
        bool follows_maxima = true;  ///< alone, so that it is as good a reference for fewer terms
        std::optional<Expr> so_far;  ///< before this piece
        std::optional<Expr> now;     ///< after it
        std::optional<Expr> piece;   ///< of this piece alone
        std::optional<Expr> term;    ///< if its terms depend on no other reduction
    };

    const Stage& stage() const { return *member_->stage; }
    const Extents& rows() const { return plan_.nests[member_->nest].rows; }
    Rewritten& out() { return nests_[member_->nest]; }
    Expr in_term(const Expr& value) const { return over(stage().extents.size(), value); }
    Expr in_row(const Expr& value) const { return over(rows().size(), value); }
    Expr number(const Size& size) const { return Expr(Access{kCounting, size, Extents(rows().size())}); }

    [[noreturn]] void refuse() const {
        throw Obstacle{
            fmt::format("`{}` depends on an earlier reduction in a way that cannot be corrected afterwards. "
                        "That can be done for exp(x - max), (x - mean)^2 and x == max",
                        stage().name)};
    }

    Access new_buffer(const std::string& name) {
        plan_.buffers.push_back({.name = "tmp_" + name,
                                 .elements = element_count(rows()),
                                 .slice_depth = stage().slices.size(),
                                 .writers = 1});
        Access place{plan_.buffers.size() - 1, 0, dense_strides(rows())};
        for (std::size_t axis = 0; axis < rows().size(); ++axis)
            place.strides[axis] *= rows()[axis] == 1 ? 0 : 1;
        return place;
    }

    Stage row_stage(const std::string& name, const Expr& value, Access place) const {
        place.strides.resize(rows().size());
        return {.extents = rows(),
                .kept = rows().size(),
                .value = in_row(value).as(DType::Float32),
                .store = std::move(place),
                .slices = stage().slices,
                .name = name,
                .operators = {stage().operators.back()}};
    }

    Expr define(std::vector<Stage>& stages, const std::string& name, const Expr& value) {
        return Expr(stages.emplace_back(row_stage(name, value, new_buffer(name))).store);
    }

    /// This piece's reduction of `term`.
    Expr reduce_piece(const std::string& name, Reduction reduction, const Expr& term) {
        auto piece = stage();
        const auto place = new_buffer(name + "_piece");
        piece.name = name;
        piece.reduction = reduction;
        piece.value = term;
        piece.store = in_term(Expr(place)).access();
        out().loop.push_back(std::move(piece));
        return Expr(place);
    }

    /// Returns the value so far, and the one that `next` makes of that.
    std::pair<Expr, Expr> carried(const std::string& name, Number initial,
                                  const std::function<Expr(const Expr&)>& next) {
        const auto so_far = define(out().starts, name + "_so_far", Expr(initial, DType::Float32));
        const auto now = define(out().loop, name + "_now", next(so_far));
        plan_.buffers[define(out().carries, name + "_next", now).access().buffer].overwrites =
            so_far.access().buffer;
        return {so_far, now};
    }

    /// A value of the row as it stands after the terms so far.
    Expr running(const Access& load) {
        const auto* writer = region_.writer_of(load.buffer);
        if (writer == nullptr) return Expr(load);
        if (writer->nest != member_->nest) refuse();
        auto& known = row_values_.at(load.buffer);
        if (!known.now) {
            const auto value =
                replace_loads(writer->stage->value, [&](const Access& each) { return running(each); });
            known.now = define(out().loop, writer->stage->name + "_now", value);
        }
        return over(load.strides.size(), *known.now);
    }

    void follow_row() {
        RowValue known;
        for (const auto& load : loads_of(stage().value)) {
            const auto* writer = region_.writer_of(load.buffer);
            if (writer == nullptr) continue;
            if (!row_values_.contains(load.buffer)) seen_from(*member_, load, *writer, 0.0);
            known.is_dependent |= row_values_.at(load.buffer).is_dependent;
            known.follows_maxima &= row_values_.at(load.buffer).follows_maxima;
        }
        row_values_[stage().store.buffer] = known;
        out().results.push_back(stage());
    }

    Dependence loaded(const Expr& term) {
        const auto& load = term.access();
        if (std::ranges::any_of(load.lookups,
                                [&](const Lookup& each) { return region_.writer_of(each.index.buffer); }))
            refuse();
        const auto* writer = region_.writer_of(load.buffer);
        if (writer == nullptr) return {Kind::None, term};
        if (const auto row = row_values_.find(load.buffer); row != row_values_.end())
            return row->second.is_dependent ? Dependence{.kind = Kind::Row, .row = term}
                                            : Dependence{Kind::None, running(load)};
        auto known = walkers_.at(load.buffer);
        known.value = term;
        for (auto* each : {&known.row, &known.rescale, &known.factor, &known.is_kept})
            *each = seen_from(*member_, load, *writer, *each);
        return known;
    }

    /// exp(x - r), against r as it stands. That starts finite, or terms of minus infinity would give NaN.
    Dependence exponential_of(const Dependence& shifted) {
        const auto buffer = shifted.row.access().buffer;
        if (!row_values_.at(buffer).follows_maxima) refuse();
        if (!references_.contains(buffer)) {
            const auto name = region_.writer_of(buffer)->stage->name;
            auto floor = maximum(in_row(running(shifted.row.access())), -kGreatestFloat);
            const auto [so_far, now] =
                carried(name + "_base", -kGreatestFloat, [&](const Expr&) { return floor; });
            references_.emplace(buffer,
                                std::pair(now, define(out().loop, name + "_rescale",
                                                      minimum(exponential(so_far - now), kGreatestFloat))));
        }
        const auto& [now, rescale] = references_.at(buffer);
        // The true r may be infinite after all, and then the result is NaN.
        const auto zero_or_nan = Expr::apply(Op::Subtract, {shifted.row, shifted.row});
        return {Kind::Scaled, exponential(shifted.value - in_term(now)), zero_or_nan, in_term(rescale)};
    }

    Dependence product_of(const Expr& term, Dependence a, Dependence b) const {
        if (term.op() == Op::Multiply && (b.kind == Kind::Scaled || a.kind == Kind::Row)) std::swap(a, b);
        if (a.kind != Kind::Scaled && a.kind != Kind::None) refuse();
        a.kind = Kind::Scaled;
        if (b.kind == Kind::Row)
            a.factor = Expr::apply(term.op(), {a.factor, b.row});
        else if (b.kind == Kind::None)
            a.value = Expr::apply(term.op(), {a.value, b.value});
        else
            refuse();
        return a;
    }

    /// A choice for a whole row between its terms and zero, as for a query that may attend to nothing.
    std::optional<Dependence> zeroed_row(const Expr& term, const std::vector<Dependence>& x) const {
        if (!is_choice(term.op())) return std::nullopt;
        const auto& operands = term.operands();
        const bool keeps_first = x[2].kind == Kind::Scaled;
        auto kept = x[keeps_first ? 2 : 3];
        if (kept.kind != Kind::Scaled || !operands[keeps_first ? 3 : 2].is(0)) return std::nullopt;
        for (const std::size_t side : {0, 1}) {
            if (x[side].kind > Kind::Row || varies_along(operands[side], *member_->axis)) return std::nullopt;
        }
        kept.is_kept = term.with(
            {operands[0], operands[1], keeps_first ? kept.is_kept : 0.0, keeps_first ? 0.0 : kept.is_kept});
        return kept;
    }

    bool rounds_to_an_inputs_type(Op op) const {
        const auto type = op == Op::RoundToFloat16 ? DType::Float16 : DType::BFloat16;
        return (op == Op::RoundToFloat16 || op == Op::RoundToBFloat16) &&
               std::ranges::any_of(plan_.buffers, [&](const Buffer& buffer) {
                   return buffer.storage == Storage::Input && buffer.dtype == type;
               });
    }

    Dependence combined(const Expr& term, const std::vector<Dependence>& x) {
        const auto are = [&](const std::vector<Kind>& kinds) {
            return mapped(x, &Dependence::kind) == kinds;
        };
        const auto is_one_of = [&](Kind a, Kind b) {
            return std::ranges::all_of(
                x, [&](const Dependence& each) { return each.kind == a || each.kind == b; });
        };
        const auto op = term.op();
        if (is_one_of(Kind::None, Kind::None)) return {Kind::None, term.with(mapped(x, &Dependence::value))};
        if (is_one_of(Kind::None, Kind::Row) && !varies_along(term, *member_->axis))
            return {.kind = Kind::Row, .row = term};
        if (op == Op::Subtract && are({Kind::None, Kind::Row}) && x[1].row.op() == Op::Load)
            return {Kind::Shifted, x[0].value, x[1].row};
        if (op == Op::Exponential && are({Kind::Shifted})) return exponential_of(x[0]);
        if (op == Op::Multiply && are({Kind::Shifted, Kind::Shifted}) &&
            is_same(term.operands()[0], term.operands()[1]))
            return {Kind::Squared, x[0].value, x[0].row};
        // A cast back to the task's own type, between a softmax and a product, is only the product's
        // rounding.
        if (are({Kind::Scaled}) && rounds_to_an_inputs_type(op)) return x[0];
        if (op == Op::Multiply || op == Op::Divide) return product_of(term, x[0], x[1]);
        if (const auto zeroed = zeroed_row(term, x)) return *zeroed;
        if (op != Op::IfEqual || !are({Kind::None, Kind::Row, Kind::None, Kind::None}) ||
            x[1].row.op() != Op::Load)
            refuse();
        const auto buffer = x[1].row.access().buffer;
        const auto& extreme = row_values_.at(buffer);
        if (!extreme.term || region_.writer_of(buffer)->stage->reduction < Reduction::Max ||
            !is_same(*extreme.term, x[0].value))
            refuse();
        return {.kind = Kind::Matched,
                .value = term.with({x[0].value, running(x[1].row.access()), x[2].value, x[3].value}),
                .row = x[1].row,
                .otherwise = x[3].value};
    }

    Dependence dependence_of(const Expr& value) {
        std::unordered_map<const void*, Dependence> seen;
        return fold(value, seen, [&](const Expr& term, const std::vector<Dependence>& x) {
            return term.op() == Op::Load ? loaded(term) : combined(term, x);
        });
    }

    void walk(const Dependence& term) {
        if (term.kind != Kind::None && member_->is_wanted_later)
            throw Obstacle{
                fmt::format("`{0}` is read after the loop, when it would be out of date. Add `inline {0}`",
                            stage().name)};
        if (term.kind != Kind::None && (term.kind != Kind::Scaled || !stage().is_map()))
            throw Obstacle{
                fmt::format("`{0}` cannot be corrected by itself. Add `inline {0}`", stage().name)};
        walkers_[stage().store.buffer] = term;
        out().loop.emplace_back(stage()).value = term.value;
    }

    /// The same reduction, if this nest has made it already.
    const RowValue* earlier(Reduction reduction, const Expr& term) const {
        for (const auto& [buffer, known] : row_values_) {
            const auto& writer = *region_.writer_of(buffer);
            if (known.term && writer.nest == member_->nest && writer.stage->reduction == reduction &&
                is_same(*known.term, term))
                return &known;
        }
        return nullptr;
    }

    /// Chan's way: each piece's squares about its own mean, and how far that lies from the mean so far.
    Expr sum_of_squares(const Dependence& term) {
        const auto& name = stage().name;
        const auto* summed = earlier(Reduction::Sum, term.value);
        const auto sum =
            summed != nullptr ? *summed->piece : reduce_piece(name + "_terms", Reduction::Sum, term.value);
        const auto count = number(stream_.length);
        const auto before = number(stream_.start);
        const auto centre = define(out().loop, name + "_centre", sum / count);
        const auto centred = term.value - in_term(centre);
        const auto piece = reduce_piece(name, Reduction::Sum, centred * centred);
        const auto share = count / (before + count);
        const auto mean =
            carried(name + "_mean", 0, [&](const Expr& old) { return old + (centre - old) * share; }).first;
        const auto squares = carried(name, 0, [&](const Expr& old) {
            return old + (piece + (centre - mean) * ((centre - mean) * (before * share)));
        });
        const auto off = mean - in_row(term.row);
        return squares.first + off * off * number(region_.extent);
    }

    Expr number(const Symbol& symbol) const { return number(Size(symbol)); }

    /// When the extreme moves, no earlier term matches it any more.
    Expr reduction_of_matches(const Dependence& term) {
        const auto& name = stage().name;
        const auto how = stage().reduction;
        const auto& extreme = row_values_.at(term.row.access().buffer);
        const auto unmatched = reduce_piece(name + "_unmatched", how, term.otherwise);
        const auto piece = reduce_piece(name, how, term.value);
        const auto others = carried(name + "_unmatched", identity_of(how), [&](const Expr& old) {
            return Expr::apply(combining(how), {old, unmatched});
        });
        return carried(name, identity_of(how),
                       [&](const Expr& old) {
                           return Expr::apply(
                               combining(how),
                               {where(equal(*extreme.so_far, *extreme.now), old, others.first), piece});
                       })
            .first;
    }

    void accumulate(const Dependence& term) {
        const auto& name = stage().name;
        const auto how = stage().reduction;
        const bool is_free = term.kind == Kind::None;
        if (!is_free && term.kind != Kind::Matched && (how != Reduction::Sum || term.kind <= Kind::Shifted))
            refuse();
        RowValue known{.is_dependent = true, .follows_maxima = is_free && how == Reduction::Max};
        Expr result = 0.0;
        if (term.kind == Kind::Squared) {
            result = sum_of_squares(term);
        } else if (term.kind == Kind::Matched) {
            result = reduction_of_matches(term);
        } else if (const auto* twin = is_free ? earlier(how, term.value) : nullptr) {
            known = *twin;
            result = *known.so_far;
        } else {
            known.piece = reduce_piece(name, how, term.value);
            std::tie(known.so_far, known.now) = carried(name, identity_of(how), [&](const Expr& old) {
                return Expr::apply(combining(how), {old * in_row(term.rescale), *known.piece});
            });
            if (is_free) known.term = term.value;
            result =
                where(in_row(term.is_kept), (*known.so_far + in_row(term.row)) * in_row(term.factor), 0.0);
        }
        row_values_[stage().store.buffer] = known;
        out().results.push_back(row_stage(name + "_whole", result, stage().store));
    }

    Plan& plan_;
    const Region& region_;
    const Stream& stream_;
    const Member* member_ = nullptr;
    std::map<std::size_t, Rewritten> nests_;
    std::map<BufferId, RowValue> row_values_;
    std::map<BufferId, Dependence> walkers_;
    std::map<BufferId, std::pair<Expr, Expr>>
        references_;  ///< each r of an exponential as it stands, and the rescaling
};

}  // namespace

std::map<std::size_t, Rewritten> with_accumulators(Plan& plan, const Region& region, const Stream& stream) {
    return Rewriter(plan, region, stream).run();
}

}  // namespace evokernel::compiler::streaming
