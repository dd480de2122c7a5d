#include "core/backend/cpu/dialect/lanes.h"

namespace evokernel::compiler::cpu {
namespace {

constexpr std::int64_t kStackElements = 256 << 10;
// Without vectors, a sum still needs several running values, or it waits on every addition.
constexpr std::int64_t kScalarRunningValues = 8;

/// Whether each row's share of the stage's buffer is one run of memory.
bool has_contiguous_rows(const Nest& nest, const Stage& stage) {
    Size span = 1;
    for (auto axis = nest.rows.size(); axis < stage.extents.size(); ++axis)
        span += stage.store.strides[axis] * (stage.extents[axis] - 1);
    return span == nest.own_iterations(stage) && stage.store.offset == 0;
}

/// A tile is one row, and a value of the row is the same in every lane.
class RowInstructions final : public Instructions {
public:
    RowInstructions(const NestJob& job, Helpers& helpers, NestBody& body)
        : job_(job), code_(body.code), lanes_(job, helpers, body) {}

    void open(const Statement& loop) override { code_.open_loop(loop.loop.index, loop.loop.extent.text()); }

    void start(const Statement& statement) override {
        const auto& stage = statement.stage();
        const auto buffer = stage.store.buffer;
        const auto elements = nest_.own_iterations(stage).upper_bound();
        if (!nest_.gives_row_value(stage) && !job_.plan.escapes(nest_, buffer) &&
            has_contiguous_rows(nest_, stage) && elements <= stack_left_) {
            stack_left_ -= elements;
            lanes_.on_stack.insert(buffer);
            code_.line("alignas(64) float {}[{}];", job_.plan.buffers[buffer].name,
                       stage.is_streamed ? nest_.stream->piece.name : std::to_string(elements));
        }
        if (stage.kind == StageKind::Scan) {
            lanes_.need("cpu/scan.h");
            code_.line("Scan<{}> scan;", reduction_name(stage.reduction));
        } else if (has_parts(stage)) {
            lanes_.need("math/running.h");
            code_.line("Running<{}> {}_parts;", reduction_name(stage.reduction), lanes_.row_value(buffer));
        }
    }

    void work(const Statement& statement) override {
        for (const auto& stage : statement.stages) {
            if (!statement.how.is_whole) {
                walk(stage);
                continue;
            }
            const auto buffer = stage.store.buffer;
            code_.line("{}Vec {} = {};", job_.plan.is_carried(nest_, buffer) ? "" : "const ",
                       lanes_.row_value(buffer), lanes_.value_of(stage.value, std::nullopt));
            keep(stage);
        }
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (has_parts(stage))
            code_.line("const Vec {0} = result_of({0}_parts);", lanes_.row_value(stage.store.buffer));
        if (stage.reduces()) keep(stage);
    }

    void carry(BufferId to, BufferId from) override {
        code_.line("{} = {};", lanes_.row_value(to), lanes_.row_value(from));
    }

    std::string number(const Access& access) override { return lanes_.place(access); }

private:
    bool has_parts(const Stage& stage) const {
        return stage.reduces() && stage.extents.size() > nest_.rows.size() + 1;
    }

    void keep(const Stage& stage) {
        lanes_.in_registers.insert(stage.store.buffer);
        if (job_.plan.escapes(nest_, stage.store.buffer))
            lanes_.store(stage.store, std::nullopt, lanes_.row_value(stage.store.buffer));
    }

    /// Along the stage's last axis.
    void walk(const Stage& stage) {
        const auto last = stage.extents.size() - 1;
        if (stage.kind == StageKind::Scatter) {
            code_.open_loop(index_name(nest_, last), stage.extents[last].text());
            lanes_.store(stage.store, std::nullopt, lanes_.value_of(stage.value, std::nullopt));
            code_.close();
            return;
        }
        const auto unroll = std::max<std::int64_t>(job_.tiling.unroll, 1);
        const auto result = lanes_.row_value(stage.store.buffer);
        auto head = fmt::format("{}<{}>", stage.is_map() ? "cover" : "sweep", unroll);
        if (stage.reduces()) {
            lanes_.need("cpu/reduce.h");
            head = fmt::format("const Vec {} = reduce<{}, {}>", has_parts(stage) ? "part" : result,
                               reduction_name(stage.reduction),
                               job_.tiling.is_vectorised ? unroll : kScalarRunningValues);
        }
        code_.open("{}({}, [&](int64_t {}, auto lanes)", head, stage.extents[last].text(),
                   index_name(nest_, last));
        lanes_.prefetch(stage);
        const auto value = lanes_.value_of(stage.value, last);
        if (stage.reduces())
            code_.line("return {};", value);
        else
            lanes_.store(stage.store, last, stage.is_map() ? value : fmt::format("scan.next({})", value));
        code_.close(");");
        if (has_parts(stage)) code_.line("take({}_parts, part);", result);
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    Code& code_;
    Lanes lanes_;
    std::int64_t stack_left_ = kStackElements;
};

}  // namespace

NestBody print_row(const NestJob& job, Helpers& helpers) {
    NestBody body{job.tiling.is_vectorised ? "One row, with vectors along it."
                                           : "One row, an element at a time."};
    RowInstructions instructions(job, helpers, body);
    print_statements(job, instructions, body.code);
    return body;
}

}  // namespace evokernel::compiler::cpu
