#include "core/compiler/loops/loops.h"

#include "core/compiler/ir/text.h"

namespace evokernel::compiler {
namespace {

class LoopBuilder {
public:
    LoopBuilder(const Plan& plan, const Nest& nest, const Tiling& tiling)
        : plan_(plan), nest_(nest), tiling_(tiling) {}

    Loops build() && {
        if (tiling_.product) {
            add_product(*tiling_.product);
            return std::move(loops_);
        }
        const auto order = tiling_.order.empty() ? axis_range(0, nest_.rows.size()) : tiling_.order;
        if (tiling_.rows_in_block != 0) {
            loops_.shared.push_back(
                {"row", order, element_count(nest_.rows), tiling_.rows_in_block, "kRowsInBlock"});
        } else {
            for (const auto axis : order) loops_.shared.push_back(along(axis, axis, nest_.rows[axis]));
            for (const auto axis : {tiling_.lines, tiling_.lanes}) {
                if (tiling_.split_of(axis) != 0)
                    loops_.constants.emplace_back(step_name(*axis), tiling_.split_of(axis));
            }
        }
        for (std::size_t position = 0; position < nest_.stages.size(); ++position) add_stage(position);
        return std::move(loops_);
    }

private:
    using Kind = Statement::Kind;

    std::string step_name(std::size_t axis) const {
        return tiling_.rows_in_block != 0 ? "kStretch" : axis == tiling_.lanes ? "kWidth" : "kLines";
    }

    /// `tile_axis` is what the tiling calls `axis`.
    Loop along(std::size_t axis, std::optional<std::size_t> tile_axis, const Size& extent) const {
        const auto step = tiling_.split_of(tile_axis);
        return {index_name(nest_, axis),
                {axis},
                extent,
                std::max<std::int64_t>(step, 1),
                step == 0 ? "" : step_name(*tile_axis)};
    }

    void add_product(const Contraction& product) {
        for (const auto axis : product.batch)
            loops_.shared.push_back(along(axis, std::nullopt, nest_.rows[axis]));
        const auto add_side = [&](const char* index, const Axes& axes, const Cut& cut, const char* name) {
            loops_.shared.push_back({index, axes, element_count(pick(nest_.rows, axes)), cut.block, name});
            loops_.constants.emplace_back(name, cut.block);
        };
        add_side("row", product.rows, tiling_.rows, "kRows");
        if (tiling_.form == Tiling::Form::Chain) {
            for (std::size_t position = 0; position < nest_.stages.size(); ++position) add_stage(position);
            return;
        }
        add_side("column", product.columns, tiling_.columns, "kColumns");
        loops_.body.push_back({Kind::Multiply, nest_.stages});
    }

    /// The loops over the own axes that a tile leaves out, outermost first.
    std::vector<Loop> own_loops(const Stage& stage) const {
        const auto own = axis_range(nest_.rows.size(), stage.extents.size());
        if (tiling_.rows_in_block != 0 && tiling_.sharers > 1) {
            auto all = along(own.back(), kTerms, nest_.own_iterations(stage));
            all.axes = own;
            if (own.size() > 1) all.index = "item";
            return {all};
        }
        std::vector<Loop> loops;
        for (const auto axis : own) {
            const bool is_in_tile = axis == own.back() && tiling_.spans(kTerms);
            if (!is_in_tile || tiling_.split_of(kTerms) != 0)
                loops.push_back(
                    along(axis, is_in_tile ? std::optional(kTerms) : std::nullopt, stage.extents[axis]));
        }
        return loops;
    }

    void add_stage(std::size_t position) {
        const auto stages = std::span(nest_.stages).subspan(position, 1);
        const auto& stage = stages.front();
        const auto how = tiling_.stages.at(position);
        auto* body = &loops_.body;
        if (nest_.has_inner_stream() && stage.is_streamed) {
            if (body->empty() || body->back().kind != Kind::Pieces) body->push_back({Kind::Pieces, stages});
            body = &body->back().body;
        }
        if (plan_.carried_by(nest_, stage)) {
            body->push_back({Kind::Carry, stages});
        } else if (how.is_whole && !body->empty() && body->back().kind == Kind::Work &&
                   body->back().how.is_whole) {
            body->back().stages = {body->back().stages.data(), &stage + 1};
        } else if (how.is_whole) {
            body->push_back({Kind::Work, stages, how});
        } else {
            body->push_back({Kind::Start, stages, how});
            auto* inner = body;
            for (const auto& loop : own_loops(stage))
                inner = &inner->emplace_back(Statement{Kind::Loop, stages, how, loop}).body;
            inner->push_back({Kind::Work, stages, how});
            body->push_back({Kind::Finish, stages, how});
        }
    }

    const Plan& plan_;
    const Nest& nest_;
    const Tiling& tiling_;
    Loops loops_;
};

}  // namespace

Loops loops_of(const Plan& plan, const Nest& nest, const Tiling& tiling) {
    return LoopBuilder(plan, nest, tiling).build();
}

}  // namespace evokernel::compiler
