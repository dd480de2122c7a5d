#include <algorithm>

#include "core/backend/cuda/dialect/elements.h"
#include "core/compiler/print/elements.h"

namespace evokernel::compiler::cuda {
namespace {

struct KeptRow {
    Access row;
    std::string array;
    bool is_loaded = false;
};

/// A tile is what the threads of a team take at once: each has one element of it, or one vector.
class TeamInstructions final : public Instructions {
public:
    TeamInstructions(const NestJob& job, Helpers& helpers)
        : job_(job), helpers_(helpers), elements_(job, helpers, kernel_) {}

    KernelBody print() && {
        kernel_.summary = describe();
        declare_sizes();
        const auto opened = team_ == 1 ? find_thread_row() : find_team_row();
        elements_.unflatten("row", rows_.axes, nest_.rows);
        if (tiling_.keep != Wish::No) declare_kept_rows();
        tiling_.form == Tiling::Form::Elements ? print_exact() : print_statements(job_, *this, body_);
        body_.close_blocks(opened);
        return std::move(kernel_);
    }

    void open(const Statement& statement) override {
        const auto& stage = statement.stage();
        const auto& loop = statement.loop;
        const auto length = loop.extent.text();
        use_own_lanes(stage);
        if (team_ == 1) return body_.open_loop(loop.index, length, loop.step_name, "Index");
        if (stage.kind == StageKind::Scan) {
            // Every member takes part in every turn.
            body_.open_loop("first", length, "kStretch", "Index");
            body_.line("const Index {} = first + {};", loop.index, first_item());
            return;
        }
        if (std::ranges::any_of(stage.accesses(),
                                [&](const Access& each) { return kept(stage, each) != nullptr; })) {
            body_.line("#pragma unroll");
            body_.open_loop("trip", trips(loop.extent), "", "int");
            body_.line("const Index {} = trip * kStretch + {};", loop.index, first_item());
            body_.line("if ({}{} >= {}) continue;",
                       loop.extent.is_fixed() ? fmt::format("{} % kStretch != 0 && ", length) : "",
                       loop.index, length);
        } else {
            body_.line("#pragma unroll 4");
            body_.open("for (Index {0} = {1}; {0} < {2}; {0} += kStretch)", loop.index, first_item(), length);
        }
        if (loop.axes.size() > 1) elements_.unflatten(loop.index, loop.axes, stage.extents);
    }

    void start(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (stage.kind == StageKind::Scan && team_ > 1) {
            helpers_.need("cuda/scan.h");
            body_.line("Scan<{}, Team, kThreads> scan;", reduction_name(stage.reduction));
        } else if (stage.reduces() || stage.kind == StageKind::Scan) {
            helpers_.need("math/reductions.h");
            use_row_lanes();
            running_ = elements_.fresh_name("running_" + job_.plan.buffers[stage.store.buffer].stem());
            running_in_lane_ = elements_.in_lane(running_);
            body_.line("{} {} = {};", statement.how.compensates ? "double" : elements_.type(), running_,
                       elements_.filled(fmt::format("{}::kIdentity", reduction_name(stage.reduction))));
        }
    }

    void work(const Statement& statement) override {
        if (statement.how.is_whole) {
            use_row_lanes();
            for (const auto& stage : statement.stages) elements_.write_row_value(stage, first_member());
            return;
        }
        const auto& stage = statement.stage();
        if (stage.kind == StageKind::Scan && team_ > 1) return scan_in_team(stage);
        take_kept_rows(stage);
        if (!stage.reduces() && stage.kind != StageKind::Scan) return store_terms(stage);
        elements_.for_each_lane(stage.value, [&](const std::string& term) {
            if (stage.reduction == Reduction::Sum) return fmt::format("{} += {}", running_in_lane_, term);
            return fmt::format("{0} = {1}::combine({0}, {2})", running_in_lane_,
                               reduction_name(stage.reduction), term);
        });
        if (stage.kind == StageKind::Scan) elements_.store(stage.store, running_);
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!stage.reduces()) {
            if (stage.is_map() && team_ > 1 && is_read_from_memory(stage)) body_.line("Team::wait();");
            return;
        }
        use_row_lanes();
        const auto result = elements_.fresh_name(row_variable(job_.plan.buffers[stage.store.buffer]));
        body_.line("const {} {} = {};", elements_.type(), result,
                   team_ == 1
                       ? running_
                       : fmt::format("Team::reduce<{}>({})", reduction_name(stage.reduction), running_));
        elements_.keep_row_value(stage, result, first_member());
    }

    void carry(BufferId to, BufferId from) override { elements_.carry(to, from); }

    std::string number(const Access& access) override {
        return fmt::format("float({})", elements_.place(access));
    }

private:
    bool has_row_lanes() const { return !is_along_ && width_ > 1; }
    std::string first_item() const {
        return is_along_ && width_ > 1 ? "Team::member() * kWidth" : "Team::member()";
    }
    std::string_view live() const { return team_ > 1 ? "is_live" : ""; }
    std::string_view first_member() const { return team_ > 1 ? "is_live && Team::member() == 0" : ""; }

    std::string trips(const Size& length) const {
        const bool is_piece = nest_.stream && length == Size(nest_.stream->length);
        return fmt::format("({} + kStretch - 1) / kStretch",
                           is_piece ? nest_.stream->piece.name : std::to_string(length.upper_bound()));
    }

    std::string describe() const {
        const auto* lanes = width_ == 1 ? "" : ", kWidth elements at a time";
        if (tiling_.is_atomic) return "A thread for each term of a scatter, which it adds atomically.";
        if (team_ == 1)
            return fmt::format("A thread for each {}{}.",
                               nest_.gives_row_value(nest_.stages.back()) ? "result" : "row", lanes);
        return fmt::format(
            "kTeam threads share each {}{}.",
            is_along_ ? "row, and walk along it" : "column, and a warp spans neighbouring ones", lanes);
    }

    void declare_sizes() {
        auto& sizes = kernel_.sizes;
        auto chosen = fmt::format("kThreads = {}", tiling_.threads);
        if (team_ > 1) chosen += fmt::format(", kTeam = {}", team_);
        if (width_ > 1) chosen += fmt::format(", kWidth = {}", width_);
        if (tiling_.unroll > 1) chosen += fmt::format(", kParts = {}", tiling_.unroll);
        sizes.line("constexpr int {};", chosen);
        sizes.line("constexpr int kRowsInBlock = kThreads{}{}{};", team_ > 1 ? " / kTeam" : "",
                   has_row_lanes() ? " * kWidth" : "", tiling_.unroll > 1 ? " * kParts" : "");
        if (tiling_.splits.contains(kTerms))
            sizes.line("constexpr int kStretch = {}{};", team_ > 1 ? "kTeam" : "1",
                       is_along_ && width_ > 1 ? " * kWidth" : "");
    }

    /// Written so that a compiler sees when every block is full.
    std::string is_a_row(const std::string& row) const {
        const auto& rows = rows_.extent;
        return fmt::format("{}{} < {}",
                           rows.is_fixed() ? fmt::format("{} % kRowsInBlock == 0 || ", rows) : "", row,
                           rows.text());
    }

    /// Returns how many blocks it opens.
    std::size_t find_thread_row() {
        const bool has_parts = tiling_.unroll > 1;
        if (has_parts) {
            body_.line("#pragma unroll");
            body_.open_loop("part", "kParts", "", "int");
        }
        const auto thread =
            fmt::format("{} * kThreads + threadIdx.x",
                        has_parts ? "(Index(blockIdx.x) * kParts + part)" : "Index(blockIdx.x)");
        body_.line("const Index row = {};", has_row_lanes() ? "(" + thread + ") * kWidth" : thread);
        body_.line("if (!({})) return;", is_a_row("row"));
        return has_parts ? 1 : 0;
    }

    std::size_t find_team_row() {
        helpers_.need(is_along_ ? "cuda/row_team.h" : "cuda/column_team.h");
        body_.line("using Team = {}<kTeam, kThreads>;", is_along_ ? "RowTeam" : "ColumnTeam");
        const std::string row = has_row_lanes() ? "Team::row() * kWidth" : "Team::row()";
        body_.line(
            "// A team with no row must still meet the others, so it repeats the first and stores nothing.");
        body_.line("const bool is_live = {};", is_a_row(row));
        if (rows_.extent != 1) body_.line("const Index row = is_live ? {} : 0;", row);
        return 0;
    }

    void print_exact() {
        const auto dtype_of = [&](const Access& access) { return job_.plan.buffers[access.buffer].dtype; };
        const auto load = [&](const Access& access) {
            return has_sixteen_bit_floats(dtype_of(access)) ? number(access) : elements_.place(access);
        };
        const auto store = [&](const Access& access, const std::string& value) {
            body_.line("{} = static_cast<{}>({});", elements_.place(access), type_name(dtype_of(access)),
                       value);
        };
        Arithmetic arithmetic(helpers_, false);
        print_elements(job_, Maths::Library, {load, store}, arithmetic, body_);
    }

    KeptRow* kept(const Stage& stage, const Access& access) {
        const auto row = row_of(nest_, stage, access);
        const auto found = row ? std::ranges::find(kept_, *row, &KeptRow::row) : kept_.end();
        return found == kept_.end() ? nullptr : &*found;
    }

    void declare_kept_rows() {
        elements_.set_lanes({0, width_});
        for (const auto& row : rows_worth_keeping(nest_, team_)) {
            kept_.push_back({row, elements_.fresh_name("kept_" + job_.plan.buffers[row.buffer].stem())});
            body_.line("{} {}[{}];", elements_.type(), kept_.back().array, trips(row.strides.back()));
        }
    }

    void take_kept_rows(const Stage& stage) {
        for (const auto& access : loads_of(stage.value)) {
            auto* row = kept(stage, access);
            if (row == nullptr) continue;
            if (!std::exchange(row->is_loaded, true))
                body_.line("{}[trip] = {};", row->array, elements_.load(access));
            elements_.hold_once(access, row->array + "[trip]");
        }
    }

    void use_row_lanes() { elements_.set_lanes({nest_.rows.size() - 1, is_along_ ? 1 : width_}); }
    void use_own_lanes(const Stage& stage) {
        elements_.set_lanes({(is_along_ ? stage.extents.size() : nest_.rows.size()) - 1, width_});
    }

    bool is_read_from_memory(const Stage& stage) {
        return std::ranges::any_of(nest_.stages, [&](const Stage& reader) {
            return std::ranges::any_of(loads_of(reader.value), [&](const Access& load) {
                return load.buffer == stage.store.buffer &&
                       (kept(reader, load) == nullptr || kept(reader, load) != kept(stage, stage.store));
            });
        });
    }

    /// A stage that stores at every index of its own axes: a map or a scatter.
    void store_terms(const Stage& stage) {
        const auto result = elements_.fresh_name("result");
        elements_.define(result, stage.value);
        if (auto* row = kept(stage, stage.store)) {
            body_.line("{}[trip] = {};", row->array, result);
            row->is_loaded = true;
        }
        if (is_read_from_memory(stage) || job_.plan.escapes(nest_, stage.store.buffer))
            elements_.store(stage.store, result, live());
    }

    void scan_in_team(const Stage& stage) {
        const auto is_inside =
            fmt::format("{} < {}", index_name(nest_, nest_.rows.size()), stage.extents.back().text());
        body_.line("{} terms = {};", elements_.type(),
                   elements_.filled(fmt::format("{}::kIdentity", reduction_name(stage.reduction))));
        body_.open("if ({})", is_inside);
        elements_.for_each_lane(
            stage.value, [&](const std::string& term) { return elements_.in_lane("terms") + " = " + term; });
        body_.close();
        body_.line("terms = scan.next(terms);");
        elements_.store(stage.store, "terms", "is_live && " + is_inside);
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    const Tiling& tiling_ = job_.tiling;
    const Loop& rows_ = job_.loops.shared.front();
    bool is_along_ = tiling_.lanes == kTerms;
    std::int64_t team_ = std::max<std::int64_t>(tiling_.sharers, 1);
    std::int64_t width_ = std::max<std::int64_t>(tiling_.width, 1);
    Helpers& helpers_;
    KernelBody kernel_;
    Code& body_ = kernel_.code;
    Elements elements_;
    std::vector<KeptRow> kept_;
    std::string running_;  ///< of the stage in hand
    std::string running_in_lane_;
};

}  // namespace

KernelBody row_kernel(const NestJob& job, Helpers& helpers) { return TeamInstructions(job, helpers).print(); }

}  // namespace evokernel::compiler::cuda
