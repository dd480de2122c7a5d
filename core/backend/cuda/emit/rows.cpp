#include <algorithm>

#include "core/backend/cuda/emit/elements.h"
#include "core/backend/cuda/emit/teams.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::int64_t kMostKeptRows = 2;

/// A contiguous row that several steps walk alike, so that each thread can keep its share in registers.
struct KeptRow {
    Access row;  ///< its strides are the rows', and then its length
    std::string array;
    bool is_loaded = false;
};

class RowWriter {
public:
    RowWriter(Unit& unit, const Nest& nest) : unit_(unit), nest_(nest), teams_(choose_teams(unit, nest)) {}

    Kernel write() && {
        kernel_.threads = teams_.threads;
        kernel_.description = describe();
        const auto opened = teams_.size == 1 ? find_thread_row() : find_team_row();
        elements_.unflatten("row", axis_range(0, nest_.rows.size()), nest_.rows);
        if (unit_.knobs.keep_rows != 0 && teams_.along && teams_.size > 1) choose_kept_rows();
        for (const auto& step : nest_.steps) {
            if (!nest_.has_own_axes(step)) {
                use_row_lanes();
                elements_.write_row_value(step, first_member());
            } else if (step.reduces()) {
                write_reduction(step);
            } else if (step.kind == StepKind::Scan) {
                teams_.size == 1 ? write_serial_scan(step) : write_team_scan(step);
            } else {
                write_pass(step);
            }
        }
        body_.close_blocks(opened);
        return std::move(kernel_);
    }

private:
    std::int64_t rows_in_thread() const { return teams_.along ? 1 : teams_.width; }
    std::int64_t stretch() const { return teams_.size * (teams_.along ? teams_.width : 1); }
    std::int64_t trips(const Size& length) const { return divide_up(length.upper_bound(), stretch()); }
    std::string times(std::int64_t factor) const { return factor == 1 ? "" : fmt::format(" * {}", factor); }
    std::string first_item() const { return "Team::member()" + times(stretch() / teams_.size); }
    std::string_view live() const { return has_spare_teams_ ? "is_live" : ""; }

    std::string first_member() const {
        if (teams_.size == 1) return "";
        return has_spare_teams_ ? "is_live && Team::member() == 0" : "Team::member() == 0";
    }

    std::string describe() const {
        const auto lanes = teams_.width == 1 ? "" : fmt::format(", {} elements at a time", teams_.width);
        if (teams_.size == 1)
            return fmt::format("A thread for each {}{}.",
                               nest_.gives_row_value(nest_.steps.back()) ? "result" : "row", lanes);
        return fmt::format(
            "{} threads share each {}{}.", teams_.size,
            teams_.along ? "row, and walk along it" : "column, and a warp spans neighbouring ones", lanes);
    }

    /// Returns how many blocks it opens.
    std::size_t find_thread_row() {
        const auto rows = element_count(nest_.rows);
        const bool is_map =
            std::ranges::none_of(nest_.steps, [&](const Step& s) { return nest_.has_own_axes(s); });
        const auto parts = is_map ? std::max<std::int64_t>(unit_.knobs.unroll, 1) : 1;
        const auto in_block = teams_.threads * parts * rows_in_thread();
        kernel_.blocks = parts_covering(rows, in_block);
        if (parts > 1) {
            body_.line("#pragma unroll");
            body_.open("for (int part = 0; part < {}; ++part)", parts);
        }
        const auto block =
            parts > 1 ? fmt::format("(Index(blockIdx.x) * {} + part)", parts) : "Index(blockIdx.x)";
        const auto thread = block + " * kThreads + threadIdx.x";
        body_.line("const Index row = {};",
                   rows_in_thread() == 1 ? thread : "(" + thread + ")" + times(teams_.width));
        if (rows % in_block != 0) body_.line("if (row >= {}) return;", rows.text());
        return parts > 1 ? 1 : 0;
    }

    std::size_t find_team_row() {
        const auto rows = element_count(nest_.rows);
        const auto in_block = teams_.threads / teams_.size * rows_in_thread();
        kernel_.blocks = parts_covering(rows, in_block);
        unit_.helpers.need(teams_.along ? "cuda/row_team.h" : "cuda/column_team.h");
        body_.line("using Team = {}<{}, kThreads>;", teams_.along ? "RowTeam" : "ColumnTeam", teams_.size);
        const auto row = "Team::row()" + times(rows_in_thread());
        has_spare_teams_ = rows % in_block != 0;
        if (has_spare_teams_) {
            body_.line(
                "// A team with no row must still meet the others, so it repeats the first and stores "
                "nothing.");
            body_.line("const bool is_live = {} < {};", row, rows.text());
        }
        if (rows != 1)
            body_.line("const Index row = {};", has_spare_teams_ ? "is_live ? " + row + " : 0" : row);
        return 0;
    }

    std::optional<Access> row_of(const Step& step, Access access) const {
        const auto own = axis_range(nest_.rows.size(), step.extents.size());
        if (own.empty() || access.counts() || !access.lookups.empty() ||
            pick(access.strides, own) != dense_strides(pick(step.extents, own)))
            return std::nullopt;
        access.strides.resize(nest_.rows.size());
        access.strides.push_back(nest_.own_iterations(step));
        return access;
    }

    KeptRow* kept(const Step& step, const Access& access) {
        const auto row = row_of(step, access);
        const auto found = row ? std::ranges::find(kept_, *row, &KeptRow::row) : kept_.end();
        return found == kept_.end() ? nullptr : &*found;
    }

    void choose_kept_rows() {
        std::vector<Access> walked;
        for (const auto& step : nest_.steps) {
            for (const auto& access : step.accesses()) {
                const auto row = row_of(step, access);
                if (!row || row->strides.back().upper_bound() > teams_.size * kMostKept) continue;
                if (std::ranges::count(walked, *row) == 1 && std::ssize(kept_) < kMostKeptRows) {
                    const auto& name = unit_.plan.buffers[access.buffer].name;
                    kept_.push_back({*row, elements_.fresh_name("kept" + name.substr(name.find('_')))});
                    use_own_lanes(step);
                    body_.line("{} {}[{}];", elements_.type(), kept_.back().array,
                               trips(row->strides.back()));
                }
                walked.push_back(*row);
            }
        }
    }

    void use_row_lanes() { elements_.set_lanes({nest_.rows.size() - 1, rows_in_thread()}); }

    void use_own_lanes(const Step& step) {
        elements_.set_lanes({(teams_.along ? step.extents.size() : nest_.rows.size()) - 1, teams_.width});
    }

    /// Opens the loops over this thread's share of a step's own axes, and returns how many.
    std::size_t open_walk(const Step& step) {
        use_own_lanes(step);
        const auto own = axis_range(nest_.rows.size(), step.extents.size());
        if (teams_.size == 1) {
            for (const auto axis : own) {
                body_.open("for (Index {0} = 0; {0} < {1}; {0} += {2})", index_name(nest_, axis),
                           step.extents[axis].text(), axis == own.back() ? stretch() : 1);
            }
            return own.size();
        }
        const auto length = nest_.own_iterations(step);
        const auto item = own.size() == 1 ? index_name(nest_, own.front()) : "item";
        if (std::ranges::any_of(step.accesses(), [&](const Access& a) { return kept(step, a) != nullptr; })) {
            body_.line("#pragma unroll");
            body_.open("for (int trip = 0; trip < {}; ++trip)", trips(length));
            body_.line("const Index {} = trip * {} + {};", item, stretch(), first_item());
            if (length != trips(length) * stretch())
                body_.line("if ({} >= {}) continue;", item, length.text());
        } else {
            body_.line("#pragma unroll 4");
            body_.open("for (Index {0} = {1}; {0} < {2}; {0} += {3})", item, first_item(), length.text(),
                       stretch());
        }
        if (own.size() > 1) elements_.unflatten(item, own, step.extents);
        for (const auto& access : loads_of(step.value)) {
            auto* row = kept(step, access);
            if (row == nullptr) continue;
            if (!row->is_loaded) body_.line("{}[trip] = {};", row->array, elements_.load(access));
            row->is_loaded = true;
            elements_.hold_once(access, row->array + "[trip]");
        }
        return 1;
    }

    /// Declares a running value, of the lanes that are in use.
    std::string start_running(const Step& step) {
        unit_.helpers.need("math/reductions.h");
        const auto& name = unit_.plan.buffers[step.store.buffer].name;
        auto running = elements_.fresh_name("running" + name.substr(name.find('_')));
        body_.line("{} {} = {};", teams_.drifts(step) ? "double" : elements_.type(), running,
                   elements_.filled(fmt::format("{}::kIdentity", reduction_name(step.reduction))));
        return running;
    }

    void combine_into(const std::string& running, const Step& step) {
        elements_.for_each_lane(step.value, [&](const std::string& term) {
            if (step.reduction == Reduction::Sum) return fmt::format("{} += {}", running, term);
            return fmt::format("{0} = {1}::combine({0}, {2})", running, reduction_name(step.reduction), term);
        });
    }

    void write_reduction(const Step& step) {
        use_row_lanes();
        const auto running = start_running(step);
        const auto in_lane = elements_.in_lane(running);
        const auto opened = open_walk(step);
        combine_into(in_lane, step);
        body_.close_blocks(opened);

        use_row_lanes();
        const auto result = elements_.fresh_name(row_variable(unit_.plan.buffers[step.store.buffer]));
        body_.line("const {} {} = {};", elements_.type(), result,
                   teams_.size == 1
                       ? running
                       : fmt::format("Team::reduce<{}>({})", reduction_name(step.reduction), running));
        elements_.keep_row_value(step, result, first_member());
    }

    /// A step that stores at every index of its own axes: a map or a scatter.
    void write_pass(const Step& step) {
        const auto buffer = step.store.buffer;
        const bool is_read_from_memory = std::ranges::any_of(nest_.steps, [&](const Step& reader) {
            return std::ranges::any_of(loads_of(reader.value), [&](const Access& load) {
                return load.buffer == buffer &&
                       (kept(reader, load) == nullptr || kept(reader, load) != kept(step, step.store));
            });
        });
        const auto opened = open_walk(step);
        const auto result = elements_.fresh_name("result");
        elements_.define(result, step.value);
        if (auto* row = kept(step, step.store)) {
            body_.line("{}[trip] = {};", row->array, result);
            row->is_loaded = true;
        }
        if (is_read_from_memory || unit_.plan.escapes(nest_, buffer))
            elements_.store(step.store, result, live());
        body_.close_blocks(opened);
        if (is_read_from_memory && teams_.size > 1) body_.line("Team::wait();");
    }

    void write_serial_scan(const Step& step) {
        use_row_lanes();
        const auto running = start_running(step);
        const auto opened = open_walk(step);
        combine_into(elements_.in_lane(running), step);
        elements_.store(step.store, running);
        body_.close_blocks(opened);
    }

    void write_team_scan(const Step& step) {
        unit_.helpers.need("cuda/scan.h");
        use_own_lanes(step);
        const auto how = reduction_name(step.reduction);
        const auto index = index_name(nest_, nest_.rows.size());
        const auto is_inside = fmt::format("{} < {}", index, step.extents.back().text());
        body_.line("Scan<{}, Team, kThreads> scan;", how);
        body_.open("for (Index first = 0; first < {}; first += {})", step.extents.back().text(), stretch());
        body_.line("const Index {} = first + {};", index, first_item());
        body_.line("{} terms = {};", elements_.type(), elements_.filled(fmt::format("{}::kIdentity", how)));
        body_.open("if ({})", is_inside);
        elements_.for_each_lane(
            step.value, [&](const std::string& term) { return elements_.in_lane("terms") + " = " + term; });
        body_.close();
        body_.line("terms = scan.next(terms);");
        elements_.store(step.store, "terms", has_spare_teams_ ? "is_live && " + is_inside : is_inside);
        body_.close();
    }

    Unit& unit_;
    const Nest& nest_;
    Teams teams_;
    Kernel kernel_;
    Code& body_ = kernel_.body;
    Elements elements_{unit_, nest_, kernel_};
    std::vector<KeptRow> kept_;
    bool has_spare_teams_ = false;
};

}  // namespace

Kernel row_kernel(Unit& unit, const Nest& nest) { return RowWriter(unit, nest).write(); }

}  // namespace evokernel::compiler::cuda
