#include "core/backend/cpu/dialect/lanes.h"

namespace evokernel::compiler::cpu {
namespace {

constexpr std::size_t kMostUnrolledOperations = 8;

/// A tile is some neighbouring rows, and a value of the row is an array, unless one walk makes and uses it.
class TileInstructions final : public Instructions {
public:
    TileInstructions(const NestJob& job, Helpers& helpers, NestBody& body)
        : job_(job), code_(body.code), lanes_(job, helpers, body) {}

    void open(const Statement& loop) override {
        code_.open_loop(parameter_of(loop.loop), loop.loop.extent.text(), loop.loop.step_name);
    }

    void start(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!stage.reduces() && stage.kind != StageKind::Scan) return;
        const auto running = array_of(stage.store.buffer);
        lanes_.need("math/reductions.h");
        code_.line("alignas(64) float {}[kWidth];", running);
        code_.line("for (float& value : {}) value = {}::kIdentity;", running,
                   reduction_name(stage.reduction));
        if (!statement.how.compensates) return;
        lanes_.need("cpu/long_sums.h");
        code_.line("LongSums<kWidth> {}_long;", running);
    }

    void work(const Statement& statement) override {
        if (statement.how.is_whole)
            work_in_registers(statement.stages);
        else if (statement.stage().reduces())
            add_terms(statement);
        else
            store_terms(statement);
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!stage.reduces()) return;
        const auto running = array_of(stage.store.buffer);
        if (statement.how.compensates) code_.line("{0}_long.add_to({0});", running);
        if (job_.plan.escapes(nest_, stage.store.buffer))
            over_tile("cover", [&] {
                lanes_.store(stage.store, lane_axis_, fmt::format("load(&{}[column], lanes)", running));
            });
    }

    void carry(BufferId to, BufferId from) override {
        code_.line("__builtin_memcpy({}, {}, width * sizeof(float));", array_of(to), array_of(from));
    }

    std::string number(const Access& access) override { return lanes_.place(access); }

private:
    std::string array_of(BufferId buffer) const { return "tile" + lanes_.row_value(buffer).substr(3); }

    void over_tile(std::string_view walk, const std::function<void()>& write_lanes) {
        // Lanes that are done twice would read their own results.
        if (job_.plan.works_in_place(nest_)) walk = "sweep";
        code_.open("{}<{}>(width, [&](int64_t column, auto lanes)", walk,
                   std::max<std::int64_t>(job_.tiling.unroll, 1));
        code_.line("const int64_t {0} = first_{0} + column;", index_name(nest_, lane_axis_));
        write_lanes();
        code_.close(");");
    }

    std::string value_of(const Stage& stage) {
        lanes_.prefetch(stage);
        return lanes_.value_of(stage.value, lane_axis_, [&](const Access& access) {
            return nest_.is_row_value(access.buffer)
                       ? fmt::format("load(&{}[column], lanes)", array_of(access.buffer))
                       : "";
        });
    }

    /// Opens the loop over a tile's lines, if it has any, and returns how many blocks that opens.
    std::size_t open_lines(const Stage& stage) {
        if (!job_.tiling.lines || !nest_.has_own_axes(stage)) return 0;
        const auto index = index_name(nest_, stage.extents.size() - 1);
        const auto& terms = stage.extents.back();
        auto end = fmt::format("least(first_{} + kLines, {})", index, terms.text());
        if (terms.is_fixed())
            end = fmt::format("({} % kLines == 0 ? first_{} + kLines : {})", terms, index, end);
        code_.open("for (int64_t {0} = first_{0}; {0} < {1}; ++{0})", index, end);
        return 1;
    }

    void reduce_in_register(const Stage& stage, const std::string& result) {
        const auto how = reduction_name(stage.reduction);
        lanes_.need("math/reductions.h");
        code_.line("Vec {} = splat({}::kIdentity);", result, how);
        for (auto axis = stage.kept; axis < stage.extents.size(); ++axis) {
            if (linearise(stage.value).size() < kMostUnrolledOperations) code_.line("#pragma GCC unroll 8");
            code_.open_loop(index_name(nest_, axis), stage.extents[axis].text());
        }
        code_.line("{0} = {1}::combine({0}, {2});", result, how, value_of(stage));
        code_.close_blocks(stage.extents.size() - stage.kept);
    }

    /// Stages that each give a row one value share one walk over the tile.
    void work_in_registers(std::span<const Stage> stages) {
        const auto is_read_later = [&](const Stage& stage) {
            return std::any_of(stages.data() + stages.size(), nest_.stages.data() + nest_.stages.size(),
                               [&](const Stage& later) { return later.reads(stage.store.buffer); });
        };
        for (const auto& stage : stages) {
            if (is_read_later(stage))
                code_.line("alignas(64) float {}[kWidth];", array_of(stage.store.buffer));
        }
        over_tile("cover", [&] {
            for (const auto& stage : stages) {
                const auto buffer = stage.store.buffer;
                if (!stage.reduces() && !nest_.reads(buffer)) {
                    if (job_.plan.escapes(nest_, buffer))
                        lanes_.store(stage.store, lane_axis_, value_of(stage));
                    continue;
                }
                const auto result = lanes_.row_value(buffer);
                if (stage.reduces())
                    reduce_in_register(stage, result);
                else
                    code_.line("const Vec {} = {};", result, value_of(stage));
                lanes_.in_registers.insert(buffer);
                if (is_read_later(stage))
                    code_.line("store(&{}[column], {}, lanes);", array_of(buffer), result);
                if (job_.plan.escapes(nest_, buffer)) lanes_.store(stage.store, lane_axis_, result);
            }
        });
        lanes_.in_registers.clear();
    }

    /// The running values stay in the cache, and all of a tile's lines go in at one visit.
    void add_terms(const Statement& statement) {
        const auto& stage = statement.stage();
        const auto running = array_of(stage.store.buffer);
        const auto how = reduction_name(stage.reduction);
        over_tile("sweep", [&] {
            if (job_.tiling.lines) {
                code_.line("Vec part = splat({}::kIdentity);", how);
                open_lines(stage);
                code_.line("part = {}::combine(part, {});", how, value_of(stage));
                code_.close();
            } else {
                code_.line("const Vec part = {};", value_of(stage));
            }
            code_.line("store(&{0}[column], {1}::combine(load(&{0}[column], lanes), part), lanes);", running,
                       how);
        });
        if (statement.how.compensates) code_.line("{0}_long.count_term({0});", running);
    }

    /// A stage that stores at every index of its own axes: a map, a scan or a scatter.
    void store_terms(const Statement& statement) {
        const auto& stage = statement.stage();
        const auto running = array_of(stage.store.buffer);
        const bool compensates = statement.how.compensates;
        const auto opened = open_lines(stage);
        over_tile(stage.is_map() ? "cover" : "sweep", [&] {
            auto value = value_of(stage);
            if (stage.kind == StageKind::Scan) {
                code_.line("const Vec so_far = {}::combine(load(&{}[column], lanes), {});",
                           reduction_name(stage.reduction), running, value);
                code_.line("store(&{}[column], so_far, lanes);", running);
                value = compensates ? fmt::format("load(&{}_long.totals[column], lanes) + so_far", running)
                                    : "so_far";
            }
            lanes_.store(stage.store, lane_axis_, value);
        });
        if (compensates) code_.line("{0}_long.count_term({0});", running);
        code_.close_blocks(opened);
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    std::size_t lane_axis_ = nest_.rows.size() - 1;
    Code& code_;
    Lanes lanes_;
};

/// How much of an axis the tile in hand has, written so that a compiler sees when that is always the same.
std::string length_in_tile(const Loop& loop, bool may_divide) {
    auto general = fmt::format("least({}, {} - {})", loop.step_name, loop.extent, parameter_of(loop));
    if (!loop.extent.is_fixed()) return general;
    return fmt::format("{0} <= {1} ? {0} : {2}{3}", loop.extent, loop.step_name,
                       may_divide ? fmt::format("{0} % {1} == 0 ? {1} : ", loop.extent, loop.step_name) : "",
                       general);
}

const Loop& loop_along(const NestJob& job, std::size_t axis) {
    return *std::ranges::find(job.loops.shared, Axes{axis}, &Loop::axes);
}

}  // namespace

NestBody print_tile(const NestJob& job, Helpers& helpers) {
    NestBody body{"A tile of neighbouring results, one in each lane."};
    body.code.line("const int64_t width = {};", length_in_tile(loop_along(job, *job.tiling.lanes), false));
    TileInstructions instructions(job, helpers, body);
    print_statements(job, instructions, body.code);
    return body;
}

NestBody print_turned(const NestJob& job, Helpers& helpers) {
    NestBody body{"A tile that is read along one axis, turned in registers, and written along another."};
    Lanes lanes(job, helpers, body);
    lanes.need("cpu/transpose.h");
    const auto& stage = job.nest.stages.front();
    const auto& read = loop_along(job, *job.tiling.lines);
    const auto& written = loop_along(job, *job.tiling.lanes);
    auto& code = body.code;
    code.open("const auto compute = [&](int64_t {}, int64_t {}, auto lanes)", read.index, written.index);
    code.line("return {};", lanes.value_of(stage.value, job.tiling.lines));
    code.close(";");
    code.open("const auto write = [&](int64_t {}, int64_t {}, Vec value, auto lanes)", read.index,
              written.index);
    lanes.store(stage.store, job.tiling.lanes, "value");
    code.close(";");
    const auto range = [](const Loop& loop) {
        return fmt::format("{{{}, {}}}", parameter_of(loop), length_in_tile(loop, true));
    };
    code.call("transpose_block", {range(read), range(written), "compute", "write"}, ";");
    return body;
}

}  // namespace evokernel::compiler::cpu
