#include "core/compiler/emit/ascend/calls.h"
#include "core/compiler/emit/ascend/kernel.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kRepeatElements = 64;  // the vector unit takes 256 bytes at a time
constexpr std::int64_t kPlainTile = 256;
constexpr std::int64_t kLargestTile = 255 * kRepeatElements;
constexpr std::int64_t kBuffersPerPosition = 8;
constexpr std::int64_t kReduceWorkBytes = 4096;
// For the mask, the reductions' work space, and what Select and the high-level maths take for themselves.
constexpr std::int64_t kSpareBytes = 24 << 10;

/// Writes a nest as tiles. They run along each step's last axis, or across rows where `across_rows`.
class TileWriter {
public:
    TileWriter(const Plan& plan, const Nest& nest, bool across_rows, bool keep_row, Arithmetic& arithmetic)
        : plan_(plan),
          nest_(nest),
          across_rows_(across_rows),
          keep_row_(keep_row),
          calls_(arithmetic),
          arithmetic_(arithmetic) {
        if (across_rows_)
            work_.line("const int32_t count = least(kTile, {} - {});", nest.rows.back(),
                       index_name(nest, nest.rows.size() - 1));
        for (const auto& step : nest.steps) write_step(step);
        free_inputs();
    }

    std::int64_t input_queues() const { return input_queues_; }

    /// How many elements a tile can have within `bytes` of the unified buffer.
    std::int64_t largest_tile(std::int64_t bytes, std::int64_t buffers) const {
        const auto tiles = (input_queues_ + 1) * buffers + std::ssize(resident_) +
                           static_cast<std::int64_t>(calls_.scratch_tensors());
        return std::min(bytes / 4 / tiles / kRepeatElements * kRepeatElements, kLargestTile);
    }

    AscendKernel finish(std::int64_t tile, std::int64_t buffers, std::int64_t cores) {
        auto& code = kernel_.body;
        code.line("constexpr int32_t kTile = {};", tile);
        code.line("TPipe pipe;");
        const auto queue = [&](std::string_view position, const std::string& name) {
            code.line("TQue<TPosition::{}, 1> {};", position, name);
            code.line("pipe.InitBuffer({}, {}, kTile * sizeof(float));", name, buffers);
        };
        const auto local = [&](std::string_view type, const std::string& name, const std::string& bytes) {
            code.line("TBuf<TPosition::VECCALC> {}_buffer;", name);
            code.line("pipe.InitBuffer({}_buffer, {});", name, bytes);
            code.line("LocalTensor<{0}> {1} = {1}_buffer.Get<{0}>();", type, name);
        };
        for (std::int64_t i = 0; i < input_queues_; ++i) queue("VECIN", fmt::format("inbound{}", i));
        queue("VECOUT", "outbound");
        for (std::size_t i = 0; i < calls_.scratch_tensors(); ++i)
            local("float", fmt::format("scratch{}", i), "kTile * sizeof(float)");
        for (const auto& name : resident_) local("float", name, "kTile * sizeof(float)");
        if (calls_.uses_mask()) local("uint8_t", "mask", "kTile / 8 + 32");
        if (!across_rows_ && nest_.reduces()) local("float", "reduce_work", std::to_string(kReduceWorkBytes));

        auto counts = nest_.rows;
        if (across_rows_) counts.back() = divide_up(counts.back().largest(), tile);
        const auto parts = element_count(counts);
        const auto strides = dense_strides(counts);
        kernel_.blocks = std::min(cores, parts.largest());
        code.open("for (int64_t part = GetBlockIdx(); part < {}; part += GetBlockNum())", parts);
        for (std::size_t axis = 0; axis < counts.size(); ++axis) {
            code.line("const int64_t {} = part{}{}{};", index_name(nest_, axis),
                      strides[axis] != 1 ? fmt::format(" / {}", strides[axis]) : "",
                      axis > 0 ? fmt::format(" % {}", counts[axis]) : "",
                      across_rows_ && axis + 1 == counts.size() ? " * kTile" : "");
        }
        if (across_rows_ && !nest_.rows.back().is_fixed())
            code.line("if ({} >= {}) continue;", index_name(nest_, counts.size() - 1),
                      nest_.rows.back().text());
        code.append(work_);
        code.close();
        return std::move(kernel_);
    }

private:
    std::size_t lane_axis(const Step& step) const {
        return (across_rows_ ? nest_.rows.size() : step.extents.size()) - 1;
    }
    std::string row_value(BufferId buffer) const { return row_variable(plan_.buffers[buffer]); }

    std::string tensor(const Access& access) {
        kernel_.arguments.insert(access.buffer);
        return plan_.buffers[access.buffer].name;
    }
    std::string place(const Access& access) {
        return fmt::format("{}[{}]", tensor(access), address(nest_, access));
    }
    std::string scalar(const Access& access) {
        if (nest_.is_row_value(access.buffer)) return row_value(access.buffer);
        return fmt::format("{}.GetValue({})", tensor(access), address(nest_, access));
    }

    /// Copies in every tile that `step` reads, before any arithmetic, so that the copies overlap it.
    void copy_inputs(const Step& step) {
        for (const auto& access : loads_of(step.value)) {
            if (nest_.is_row_value(access.buffer) || access.strides[lane_axis(step)] == 0) continue;
            if (std::ranges::find(inputs_, access) != inputs_.end()) continue;
            work_.line("LocalTensor<float> tile{0} = copy_in(inbound{0}, {1}, count);", inputs_.size(),
                       place(access));
            inputs_.push_back(access);
            input_queues_ = std::max<std::int64_t>(input_queues_, std::ssize(inputs_));
        }
    }
    void free_inputs() {
        for (std::size_t i = 0; i < inputs_.size(); ++i) work_.line("inbound{0}.FreeTensor(tile{0});", i);
        inputs_.clear();
    }

    std::string write_value(const Step& step, const std::string& destination = "") {
        return calls_.write(
            work_, step.value,
            [&](const Access& access) -> TileValue {
                const auto copied = std::ranges::find(inputs_, access);
                if (copied != inputs_.end()) return {fmt::format("tile{}", copied - inputs_.begin()), true};
                return {scalar(access), across_rows_ && nest_.is_row_value(access.buffer)};
            },
            destination);
    }

    void copy_out(const Access& access, const std::function<void(const std::string&)>& fill,
                  std::string_view count = "count") {
        const auto name = fmt::format("result{}", results_++);
        work_.line("LocalTensor<float> {} = outbound.AllocTensor<float>();", name);
        fill(name);
        work_.line("copy_out(outbound, {}, {}, {});", place(access), name, count);
    }

    /// Runs `write_tile` for each tile of the step's own axes.
    void for_each_tile(const Step& step, const std::function<void()>& write_tile) {
        const auto last = step.extents.size() - 1;
        std::size_t opened = 0;
        if (keep_row_ && !row_is_open_) {
            work_.line("const int64_t j0 = 0;");
            work_.line("const int32_t count = {};", step.extents[last]);
            row_is_open_ = true;
        }
        for (auto axis = nest_.rows.size(); !keep_row_ && axis <= last; ++axis, ++opened) {
            if (across_rows_ || axis < last) {
                work_.open_loop(index_name(nest_, axis), step.extents[axis]);
                continue;
            }
            work_.open("for (int64_t {0} = 0; {0} < {1}; {0} += kTile)", index_name(nest_, axis),
                       step.extents[axis]);
            work_.line("const int32_t count = least(kTile, {} - {});", step.extents[axis],
                       index_name(nest_, axis));
        }
        const bool needs_scope = opened == 0 && !keep_row_;
        if (needs_scope) work_.open("/* {} */", plan_.buffers[step.store.buffer].name);
        copy_inputs(step);
        write_tile();
        if (!keep_row_) free_inputs();
        work_.close_blocks(needs_scope ? 1 : opened);
    }

    void keep_resident(const std::string& name) {
        if (std::ranges::find(resident_, name) == resident_.end()) resident_.push_back(name);
    }

    void write_reduction(const Step& step) {
        const auto result = row_value(step.store.buffer);
        const auto finish_row = [&](const std::string& tensor, std::string_view count) {
            arithmetic_.need("ascend/reduce.h");
            work_.line("const float {} = reduce_{}({}, reduce_work, {});", result,
                       step.reduction == Reduction::Sum   ? "sum"
                       : step.reduction == Reduction::Max ? "max"
                                                          : "min",
                       tensor, count);
        };
        if (keep_row_) return for_each_tile(step, [&] { finish_row(write_value(step), "count"); });

        const auto running = across_rows_ ? result : "running";
        keep_resident(running);
        work_.line("Duplicate({}, {}, kTile);", running, float_literal(identity_of(step.reduction)));
        for_each_tile(step, [&] {
            work_.line("{0}({1}, {1}, {2}, count);", combining_call(step.reduction), running,
                       write_value(step));
        });
        if (!across_rows_) finish_row(running, "kTile");
    }

    void write_step(const Step& step) {
        const auto buffer = step.store.buffer;
        const auto result = row_value(buffer);
        if (step.reduces()) {
            write_reduction(step);
        } else if (!across_rows_ && nest_.gives_row_value(step)) {
            work_.line("const float {} = {};", result,
                       arithmetic_.write(work_, step.value, [&](const Access& a) { return scalar(a); }));
        } else if (nest_.gives_row_value(step) && nest_.reads(buffer)) {
            keep_resident(result);
            for_each_tile(step, [&] { write_value(step, result); });
        } else {
            for_each_tile(step,
                          [&] { copy_out(step.store, [&](const auto& tile) { write_value(step, tile); }); });
            if (nest_.reads(buffer))
                work_.line("PipeBarrier<PIPE_ALL>();  // later steps copy {} back in",
                           plan_.buffers[buffer].name);
            return;
        }
        if (!plan_.escapes(nest_, buffer)) return;
        if (across_rows_)
            copy_out(step.store,
                     [&](const auto& tile) { work_.line("Muls({}, {}, 1.0f, count);", tile, result); });
        else
            copy_out(
                step.store, [&](const auto& tile) { work_.line("Duplicate({}, {}, 1);", tile, result); },
                "1");
    }

    const Plan& plan_;
    const Nest& nest_;
    bool across_rows_;
    bool keep_row_;
    VectorCalls calls_;
    Arithmetic& arithmetic_;
    AscendKernel kernel_;
    Code work_;
    std::vector<Access> inputs_;         ///< the tiles now held, by queue
    std::vector<std::string> resident_;  ///< tensors that last for a whole part
    std::int64_t input_queues_ = 0;
    int results_ = 0;
    bool row_is_open_ = false;
};

/// Whether every tile is one run of memory or one number, and every reduction has a vector form.
bool can_tile(const Plan& plan, const Nest& nest, bool across_rows) {
    const auto is_plain = [&](const Access& access) {
        return !access.counts() && access.lookups.empty() &&
               plan.buffers[access.buffer].dtype == DType::Float32;
    };
    for (const auto& step : nest.steps) {
        if (step.kind != StepKind::Plain || !std::ranges::all_of(step.accesses(), is_plain)) return false;
        if (!across_rows && !nest.has_own_axes(step)) continue;
        if (!across_rows && step.reduces() && step.reduction == Reduction::Product) return false;
        const auto axis = (across_rows ? nest.rows.size() : step.extents.size()) - 1;
        for (const auto& load : loads_of(step.value)) {
            if (!nest.is_row_value(load.buffer) && load.strides[axis] != 1 && load.strides[axis] != 0)
                return false;
        }
        if ((across_rows || !step.reduces()) && step.store.strides[axis] != 1 && step.extents[axis] > 1)
            return false;
    }
    // A scalar read goes through a cache that does not see what this kernel has copied out.
    return std::ranges::all_of(nest.steps, [&](const Step& step) {
        return std::ranges::none_of(loads_of(step.value), [&](const Access& load) {
            const bool is_scalar = across_rows ? load.strides[nest.rows.size() - 1] == 0
                                               : !nest.has_own_axes(step) || load.strides.back() == 0;
            return is_scalar && nest.writer_of(load.buffer) != nullptr && !nest.is_row_value(load.buffer);
        });
    });
}

/// The length that tiles run along, and whether all of the steps' passes are over just that.
std::pair<std::int64_t, bool> tiled_length(const Nest& nest, bool across_rows) {
    if (across_rows) return {nest.rows.back().largest(), false};
    std::set<std::int64_t> lengths;
    bool is_flat = true;
    for (const auto& step : nest.steps) {
        if (!nest.has_own_axes(step)) continue;
        lengths.insert(step.extents.back().largest());
        is_flat = is_flat && step.extents.size() == nest.rows.size() + 1;
    }
    return {*lengths.rbegin(), is_flat && lengths.size() == 1};
}

}  // namespace

std::optional<AscendKernel> vector_kernel(const Plan& plan, const Nest& nest, const Knobs& knobs,
                                          const Hardware& hardware, Arithmetic& arithmetic) {
    const bool across_rows = nest.spans_rows(kRepeatElements / 8);
    if (!can_tile(plan, nest, across_rows)) return std::nullopt;
    const auto [length, is_flat] = tiled_length(nest, across_rows);
    const std::int64_t cores = knobs.parallel != 0 ? hardware.cores : 1;
    const auto room = hardware.local_bytes - kSpareBytes;
    const auto buffers_for = [&](const TileWriter& writer) {
        return knobs.double_buffer != 0 && writer.input_queues() * 2 <= kBuffersPerPosition ? 2 : 1;
    };
    arithmetic.need("ascend/tiles.h");

    if (knobs.keep_rows != 0 && is_flat) {
        TileWriter writer(plan, nest, across_rows, true, arithmetic);
        const auto tile = round_up(length, kRepeatElements);
        if (writer.input_queues() <= kBuffersPerPosition &&
            tile <= writer.largest_tile(room, buffers_for(writer))) {
            return writer.finish(tile, buffers_for(writer), cores);
        }
    }
    TileWriter writer(plan, nest, across_rows, false, arithmetic);
    const auto buffers = buffers_for(writer);
    auto largest = std::min(kPlainTile, writer.largest_tile(room, buffers));
    if (writer.input_queues() > kBuffersPerPosition || largest == 0) return std::nullopt;
    largest = std::max(largest, writer.largest_tile(room * knobs.tile_percent / 100, buffers));

    // Equal tiles and, where the cores share them, as many for each core.
    auto tiles = divide_up(length, largest);
    if (across_rows) tiles = round_up(tiles, divide_up(cores, element_count(nest.rows).largest() / length));
    return writer.finish(round_up(divide_up(length, tiles), kRepeatElements), buffers, cores);
}

}  // namespace evokernel::compiler
