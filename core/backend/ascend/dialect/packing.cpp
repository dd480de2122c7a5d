#include <algorithm>

#include "core/backend/ascend/dialect/cube.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::int64_t kShortestCopiedLine = 16;
constexpr std::int64_t kMostUnfoldedElements = 32 << 20;
constexpr std::int64_t kMostWaste = 2;
constexpr std::int64_t kShortSide = 128;
constexpr std::int64_t kLongSide = 512;
constexpr std::int64_t kFewCalls = 96;
constexpr std::int64_t kShortestDepth = 16;  // of one tap

/// The last of `axes` and those before it that run on into it.
Axes trailing_run(const Access& access, const Extents& extents, const Axes& axes) {
    auto first = axes.size() - 1;
    while (first > 0 && runs_on({access}, extents, axes[first - 1], axes[first])) --first;
    return {axes.begin() + static_cast<std::ptrdiff_t>(first), axes.end()};
}

Axes followed_by(Axes first, const Axes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Rewrites one product as nests that copy what is no matrix, and one that multiplies.
class Packer {
public:
    Packer(Frame& frame, std::vector<Nest>& nests, Stage stage)
        : frame_(frame), nests_(nests), stage_(std::move(stage)) {
        simplify_axes(stage_);
    }

    std::optional<Stage> pack(DType type, Shift shift) {
        auto product = *as_contraction(stage_);
        std::optional<Stage> unpacking;
        const bool shifts_planes =
            shift == Shift::All && plane_of(product.right, product.columns).size() > 1 &&
            std::ranges::any_of(product.depth,
                                [&](std::size_t axis) { return count({axis}) >= kShortestDepth; });
        if (shifts_planes || needs_own_sums(product, type)) {
            unpacking = redirect_sums(product, shifts_planes ? kShortSide : kLongSide);
            product = *as_contraction(stage_);
        }
        const auto rows = trailing_run(stage_.store, stage_.extents, product.rows);
        const auto columns = trailing_run(stage_.store, stage_.extents, product.columns);
        depth_ = product.depth;
        const auto unfolded =
            stage_.iterations().largest() / std::min(count(product.rows), count(product.columns));
        if (shift == Shift::All || ((shift != Shift::None || unfolded > kMostUnfoldedElements) &&
                                    type_of(stage_.store) == DType::Float32)) {
            find_shifted_taps(product.right, columns.front(), shift);
            if (taps_.empty()) find_shifted_taps(product.left, rows.front(), shift);
        }
        const auto left = as_matrix("left", product.left, rows, type);
        stage_.value = Expr(left) * Expr(as_matrix("right", product.right, columns, type));

        // The depth keeps the order that it was packed in, and merges into the last axis.
        auto order = axis_range(0, stage_.kept);
        std::ranges::stable_sort(order, std::greater{}, [&](std::size_t axis) {
            return stage_.store.strides[axis].magnitude().largest();
        });
        order = followed_by(order, taps_);
        order.push_back(depth_.back());
        stage_.extents[depth_.back()] = element_count(pick(stage_.extents, depth_));
        for (const auto* group : {&rows, &columns}) {
            stage_.extents[group->back()] = element_count(pick(stage_.extents, *group));
            stage_.kept -= std::erase_if(order, [&](std::size_t axis) {
                return axis != group->back() && std::ranges::count(*group, axis) > 0;
            });
        }
        arrange_axes(stage_, order);
        add(stage_);
        return unpacking;
    }

private:
    DType type_of(const Access& access) const { return frame_.buffers[access.buffer].dtype; }
    void add(const Stage& stage) { nests_.push_back({stage.kept_extents(), {stage}}); }

    std::int64_t count(const Axes& axes) const { return element_count(pick(stage_.extents, axes)).largest(); }

    /// The last axes of a convolution's `side` that are better taken as one long row of `image`, along with
    /// the few positions between their lines.
    Axes plane_of(const Access& image, const Axes& side) const {
        Axes plane{side.back()};
        if (stage_.extents.size() == stage_.kept + 1 || image.strides[side.back()] != 1) return plane;
        auto length = count(plane);
        for (auto axis = side.rbegin() + 1; axis != side.rend() && image.strides[*axis] > 0; ++axis) {
            length += (count({*axis}) - 1) * image.strides[*axis].largest();
            if (length > kMostWaste * count(plane) * count({*axis})) break;
            plane.insert(plane.begin(), *axis);
        }
        return plane;
    }

    bool needs_own_sums(const Contraction& product, DType operands) const {
        const auto& store = stage_.store;
        const auto rows = count(trailing_run(store, stage_.extents, product.rows));
        const auto columns = count(trailing_run(store, stage_.extents, product.columns));
        const bool has_many_small_calls =
            count(product.rows) * count(product.columns) > kFewCalls * rows * columns &&
            std::max(rows, columns) < kShortSide;
        // Short lines are slow to copy, so they should be the results' if those are fewer than the windows'.
        const bool unfolds_short_lines = plane_of(product.right, product.columns).size() > 1 &&
                                         count({product.columns.back()}) < kShortSide &&
                                         2 * count(product.depth) >= rows;
        return store.strides[product.columns.back()] != 1 || store.strides[product.rows.back()] < 0 ||
               (type_of(store) != DType::Float32 && type_of(store) != operands) || has_many_small_calls ||
               unfolds_short_lines;
    }

    /// Sends the sums to large, dense matrices, and returns the map that takes them on from there.
    Stage redirect_sums(const Contraction& product, std::int64_t long_side) {
        const auto results = stage_.kept_extents();
        const std::array sides{std::pair(product.left, product.rows),
                               std::pair(product.right, product.columns)};
        auto outer = product.batch;
        Axes inner;
        for (const auto& [operand, side] : sides) {
            for (const auto axis : plane_of(operand, side)) {
                if (axis != side.back())
                    stage_.extents[side.back()] +=
                        (std::exchange(stage_.extents[axis], 1) - 1) * operand.strides[axis];
            }
            auto first = side.end() - 1;
            while (first != side.begin() && count({first, side.end()}) < long_side) --first;
            outer.insert(outer.end(), side.begin(), first);
            inner.insert(inner.end(), first, side.end());
        }
        auto sums = dense("sums", DType::Float32, stage_.extents, followed_by(outer, inner));
        const auto destination = std::exchange(stage_.store, sums);
        for (const auto& [operand, side] : sides) {
            for (const auto axis : side) {
                if (stage_.extents[axis] == 1)
                    sums.strides[axis] = sums.strides[side.back()] * operand.strides[axis];
            }
        }
        simplify_axes(stage_);
        auto unpacking = map_over(results, sums, destination);
        unpacking.name = frame_.stage_names.fresh(stage_.name + "_unpacked");
        unpacking.operators = stage_.operators;
        return unpacking;
    }

    /// A new temporary over the axes in `order`.
    Access dense(std::string_view purpose, DType type, const Extents& extents, const Axes& order) {
        const auto shape = pick(extents, order);
        const auto strides = dense_strides(shape);
        const auto name = fmt::format("{}_{}", stage_.name, purpose);
        Access access{frame_.add_temporary(name, element_count(shape), type), 0, Extents(extents.size())};
        if (frame_.buffers[stage_.store.buffer].storage == Storage::Prepared)
            frame_.buffers.back().storage = Storage::Prepared;
        for (std::size_t i = 0; i < order.size(); ++i) access.strides[order[i]] = strides[i];
        return access;
    }

    static Stage map_over(const Extents& extents, Access from, Access to) {
        from.strides.resize(extents.size());
        to.strides.resize(extents.size());
        Stage map{extents, extents.size(), {}, Expr(std::move(from)), std::move(to)};
        simplify_axes(map);
        return map;
    }

    /// A tap that only moves the window along `position` needs no copy of its own: the same matrix serves,
    /// shifted.
    void find_shifted_taps(const Access& image, std::size_t position, Shift shift) {
        const auto& unit = image.strides[position];
        position_ = position;
        for (const auto axis : Axes(depth_)) {
            const auto& stride = image.strides[axis];
            const bool shifts = unit > 0 && stride > 0 && stride % unit == 0 && (stride / unit).is_fixed() &&
                                stride / unit * (stage_.extents[axis] - 1) < stage_.extents[position];
            if (!shifts || depth_.size() == 1) continue;
            const bool is_worth_it =
                shift == Shift::All ? count(depth_) / count({axis}) >= kShortestDepth : taps_.empty();
            if (!is_worth_it) return;
            taps_.push_back(axis);
            std::erase(depth_, axis);
        }
    }

    /// `operand` as a matrix of `side` and the depth, copied if it is none.
    Access as_matrix(std::string_view purpose, const Access& operand, const Axes& side, DType type) {
        auto extents = stage_.extents;
        const auto merges = [&](const Axes& axes) { return trailing_run(operand, extents, axes) == axes; };
        if (type_of(operand) == type && merges(side) && merges(depth_) &&
            is_matrix(operand, element_count(pick(extents, side)), side.back(),
                      element_count(pick(extents, depth_)), depth_.back())) {
            return operand;
        }
        const auto sliding = side.front() == position_ ? taps_ : Axes{};
        const auto shift = [&](std::size_t tap) { return operand.strides[tap] / operand.strides[position_]; };
        for (const auto tap : sliding)
            extents[position_] += shift(tap) * (std::exchange(extents[tap], 1) - 1);
        const auto run = element_count(pick(extents, trailing_run(operand, extents, depth_)));
        const bool runs_along_depth = operand.strides[side.back()] != 1 &&
                                      operand.strides[depth_.back()] == 1 && run >= kShortestCopiedLine;
        const auto inner = runs_along_depth ? followed_by(side, depth_) : followed_by(depth_, side);
        Axes outer;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (std::ranges::count(inner, axis) > 0) continue;
            if (operand.varies_along(axis))
                outer.push_back(axis);
            else
                extents[axis] = 1;
        }
        auto matrix = dense(purpose, type, extents, followed_by(outer, inner));
        add(frame_.named(map_over(extents, operand, matrix), stage_));
        for (const auto tap : sliding) matrix.strides[tap] = matrix.strides[position_] * shift(tap);
        return matrix;
    }

    Frame& frame_;
    std::vector<Nest>& nests_;
    Stage stage_;
    Axes depth_;
    Axes taps_;
    std::size_t position_ = 0;
};

}  // namespace

std::optional<Stage> pack_matrices(Plan& plan, std::vector<Nest>& nests, const Stage& product, DType type,
                                   Shift shift) {
    return Packer(plan, nests, product).pack(type, shift);
}

std::vector<Nest> epilogue_of(Plan& plan, const Nest& nest, const std::optional<Stage>& unpacking) {
    Program program;
    if (unpacking) program.stages.push_back(*unpacking);
    std::map<BufferId, Storage> wanted;  // as outputs of these few stages
    for (const auto& stage : nest.stages) {
        if (&stage != nest.stages.data()) simplify_axes(program.stages.emplace_back(stage));
        if (plan.escapes(nest, stage.store.buffer))
            wanted[stage.store.buffer] =
                std::exchange(plan.buffers[stage.store.buffer].storage, Storage::Output);
    }
    std::swap<Frame>(program, plan);
    Requests fusing(read_steps("inline *; fuse *"));
    inline_maps(program, fusing);
    auto nests = form_nests(program, program.stages, fusing, 1);
    std::swap<Frame>(program, plan);
    for (const auto& [id, storage] : wanted) plan.buffers[id].storage = storage;
    return nests;
}

std::vector<Nest> with_matrices_packed(Plan& plan, const Nest& nest, bool shifts_taps) {
    const auto& first = nest.stages.front();
    const bool is_plain = first.extents.size() == first.kept + 1 && first.kept == 2;
    if (!suits_cube(first) || (is_plain && as_cube_product(plan, nest))) return {};
    std::vector<Nest> nests;
    const auto product = as_contraction(first).value();
    const auto type = plan.buffers[product.left.buffer].dtype;
    const bool is_shared = type == plan.buffers[product.right.buffer].dtype && is_floating(type);
    const auto unpacking = pack_matrices(plan, nests, first, is_shared ? type : DType::Float32,
                                         shifts_taps ? Shift::Outermost : Shift::None);
    std::ranges::move(epilogue_of(plan, nest, unpacking), std::back_inserter(nests));
    return nests;
}

}  // namespace evokernel::compiler::ascend
