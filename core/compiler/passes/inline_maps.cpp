#include <tl/expected.hpp>

#include <algorithm>
#include <cmath>

#include "core/base/mapped.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/ir/contraction.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr int kMostCheapOperations = 4;
constexpr std::int64_t kLongRow = 10240;
constexpr std::int64_t kColumnsInTile = 64;  // at the least, where terms lie that far apart

// Beyond this a loop body spills its registers, and takes long to compile.
constexpr std::size_t kLargestBody = 200;

bool is_cheap(const Expr& value) {
    int operations = 0;
    for (const auto& instruction : linearise(value)) {
        if (instruction.op == Op::Divide || instruction.op >= Op::SquareRoot) return false;
        operations += instruction.op == Op::Constant ? 0 : 1;
    }
    return operations <= kMostCheapOperations;
}

/// Whether it multiplies by anything but a half, a quarter and so on.
bool rounds_a_product(const Expr& value) {
    const auto program = linearise(value);
    return std::ranges::any_of(program, [&](const Instruction& each) {
        if (each.op != Op::Multiply) return false;
        const auto& factor = program[each.operands.back()];
        int exponent = 0;
        return factor.op != Op::Constant || std::abs(std::frexp(factor.constant, &exponent)) != 0.5 ||
               exponent > 1;
    });
}

/// Whether it compares a position with one number for each row. Within a stream, that says where to stop.
bool is_mask_of_lengths(const Stage& stage) {
    const auto loads = loads_of(stage.value);
    return is_choice(stage.value.op()) && !stage.extents.empty() &&
           varies_along(stage.value, stage.extents.size() - 1) &&
           std::ranges::all_of(loads, [&](const Access& load) {
               return load.counts() || (load.is_plain() && !load.varies_along(stage.extents.size() - 1));
           });
}

bool is_padding(const Stage& stage) {
    return stage.is_map() && stage.value.op() == Op::Load && !stage.value.access().bounds.empty();
}

tl::expected<Stage, std::string> with_inlined(Stage consumer, const Stage& producer) {
    consumer.is_product = as_contraction(consumer).has_value();
    for (;;) {
        const auto loads = loads_of(consumer.value);
        const auto found = std::ranges::find(loads, producer.store.buffer, &Access::buffer);
        if (found == loads.end()) break;
        auto load = *found;
        const auto coordinates = locate(consumer, load, producer);
        if (!coordinates)
            return tl::unexpected<std::string>("reads it in an order that strides cannot follow back");
        const auto value = value_at(producer, *coordinates, consumer.extents.size());
        consumer.value = replace_loads(
            consumer.value, [&](const Access& other) { return other == load ? value : Expr(other); });
    }
    if (consumer.reads(producer.store.buffer)) return tl::unexpected<std::string>("uses it as an index");
    if (linearise(consumer.value).size() > kLargestBody)
        return tl::unexpected<std::string>("would be too long");
    consumer.take_operators_of(producer);
    simplify_axes(consumer);
    return consumer;
}

/// Whether all of a stage's readers are maps that will be inlined in the last, as the two of `y * sigmoid(y)`
/// are. The stage is then computed only once there.
bool readers_meet(const Program& program, const Stage& stage,
                  const std::vector<std::vector<std::size_t>>& readers) {
    const auto& own = readers[stage.store.buffer];
    if (own.empty()) return false;
    const auto last = std::ranges::max(own);
    return std::ranges::all_of(own, [&](std::size_t position) {
        while (position < last) {
            const auto& link = program.stages[position];
            const auto& next = readers[link.store.buffer];
            if (!link.is_map() || next.size() != 1 || next.front() <= position ||
                program.buffers[link.store.buffer].storage == Storage::Output || transposed_axis(link) ||
                as_contraction(program.stages[next.front()]) ||
                program.stages[next.front()].iterations() > link.iterations())
                return false;
            position = next.front();
        }
        return position == last;
    });
}

/// Inlines one stage into its readers.
class Inliner {
public:
    Inliner(Program& program, std::size_t position, const std::vector<std::size_t>& readers,
            bool readers_meet, const Asked& asked)
        : program_(program),
          position_(position),
          readers_(readers),
          readers_meet_(readers_meet),
          asked_(asked.each()) {
        // An extreme is later subtracted from the values, or matched with them. A fused multiply-add could
        // round those differently the second time.
        must_repeat_exactly_ = readers.size() > 1 && !is_free_ && rounds_a_product(producer_.value) &&
                               std::ranges::any_of(readers, [&](std::size_t reader) {
                                   const auto& stage = program.stages[reader];
                                   return stage.reduces() && stage.reduction >= Reduction::Max;
                               });
    }

    /// Returns the names of the readers that it is now part of.
    std::vector<std::string> run() {
        std::vector<std::string> hosts;
        std::vector<bool> has_failed(asked_.size());
        std::vector<bool> has_worked(asked_.size());
        for (const auto position : readers_) {
            auto& reader = program_.stages[position];
            std::vector<std::size_t> wishes = axis_range(0, asked_.size());
            std::erase_if(wishes, [&](std::size_t wish) { return !wants(asked_[wish], reader); });
            if (wishes.empty()) continue;
            auto inlined = into(position);
            for (const auto wish : wishes) {
                (inlined ? has_worked : has_failed)[wish] = true;
                if (!inlined) asked_[wish].decline(fmt::format("`{}` {}", reader.name, inlined.error()));
            }
            if (!inlined) continue;
            reader = std::move(*inlined);
            hosts.push_back(reader.name);
        }
        for (std::size_t wish = 0; wish < asked_.size(); ++wish) {
            const auto& asked = asked_[wish];
            if (has_worked[wish] && !(has_failed[wish] && asked.is_named())) asked.grant();
            asked.decline(asked.last().has("into")
                              ? fmt::format("`{}` does not read it", asked.last().arguments.back())
                          : readers_.empty() ? "no stage reads it"
                                             : "storing it costs less");
        }
        return hosts;
    }

private:
    bool wants(const Asked& asked, const Stage& reader) const {
        const auto& step = asked.last();
        if (step.has("into")) return step.arguments.back() == reader.name;
        if (asked.is_singled_out()) return true;
        if (as_contraction(reader))
            return (step.has("unpacking") && unpacks()) || (is_cast() && has_tiny_matrices(reader));
        if (is_free_) return true;
        if (program_.buffers[producer_.store.buffer].storage == Storage::Output ||
            reader.iterations() > producer_.iterations())
            return false;
        // A change of layout is made for its readers' sake, so only another map may take it over.
        if (transposed_axis(producer_)) return readers_.size() == 1 && reader.is_map();
        return readers_meet_ || is_cheap(producer_.value) || step.has("costly") ||
               (step.has("long") && is_in_long_rows());
    }

    /// Such a row does not stay on a core, so to store it would cost more than to compute it again.
    bool is_in_long_rows() const {
        const auto stages =
            mapped(readers_, [&](std::size_t position) { return &program_.stages[position]; });
        return std::ranges::none_of(stages,
                                    [](const Stage* each) { return as_contraction(*each).has_value(); }) &&
               std::ranges::any_of(stages, [](const Stage* each) {
                   const auto load = each->reduces() ? main_load(each->value, each->extents) : std::nullopt;
                   const bool is_column = load && load->strides.back() >= kColumnsInTile;
                   return each->reduces() && each->terms() * (is_column ? kColumnsInTile : 1) > kLongRow;
               });
    }

    bool is_cast() const {
        return producer_.value.op() == Op::Load && producer_.value.access().is_plain() &&
               !transposed_axis(producer_);
    }

    bool unpacks() const {
        const auto load = main_load(producer_.value, producer_.extents);
        return load && !is_floating(program_.buffers[load->buffer].dtype);
    }

    tl::expected<Stage, std::string> into(std::size_t position) const {
        const auto& reader = program_.stages[position];
        if (reader.kind == StageKind::Body) return tl::unexpected<std::string>("has a body of its own");
        if (reader.is_exact() != producer_.is_exact())
            return tl::unexpected<std::string>("is computed in another type");
        if (!program_.may_put_off(position_, position))
            return tl::unexpected<std::string>("comes after a change to a buffer that it needs");
        if (must_repeat_exactly_)
            return tl::unexpected<std::string>(
                "might round it otherwise than the stage that finds its extreme");
        return with_inlined(reader, producer_);
    }

    Program& program_;
    std::size_t position_;
    const std::vector<std::size_t>& readers_;
    bool readers_meet_;
    std::vector<Asked> asked_;
    const Stage& producer_ = program_.stages[position_];
    bool is_free_ =
        is_cheap(producer_.value) &&
        (std::ranges::all_of(loads_of(producer_.value), &Access::counts) || is_mask_of_lengths(producer_));
    bool must_repeat_exactly_ = false;
};

void inline_where(Program& program, Requests& requests, bool only_padding) {
    if (!requests.has("inline")) return;
    program.count_writers();
    const auto readers = program.readers();
    for (std::size_t position = 0; position < program.stages.size(); ++position) {
        const auto& stage = program.stages[position];
        const auto asked = requests.on("inline", stage.name);
        if (asked.empty() || (only_padding && !(is_padding(stage) && asked.is_singled_out()))) continue;
        if (!stage.is_map() || !program.fills_buffer(stage)) {
            asked.decline(stage.is_map() ? "it gives only part of a tensor" : "it is not pointwise");
            continue;
        }
        const auto& own_readers = readers[stage.store.buffer];
        const auto hosts =
            Inliner(program, position, own_readers, readers_meet(program, stage, readers), asked).run();
        if (hosts.empty()) continue;
        if (hosts.size() == own_readers.size()) {
            requests.record({"inline", {stage.name}});
            requests.note_gone(stage.name, fmt::format("is inlined in `{}`", hosts.front()));
            continue;
        }
        for (const auto& host : hosts) requests.record({"inline", {stage.name}, {"into", host}});
    }
    program.drop_unread_stages();
}

/// The part of a padding that lies within its bounds, each of which is along one axis.
Stage inside_of(Stage padding) {
    auto load = padding.value.access();
    for (const auto& [position, extent] : std::exchange(load.bounds, {})) {
        const auto axis =
            static_cast<std::size_t>(std::ranges::find(position.strides, Size(1)) - position.strides.begin());
        load.offset += -position.offset * load.strides[axis];
        padding.store.offset += -position.offset * padding.store.strides[axis];
        padding.extents[axis] = extent;
    }
    load.fill = 0;
    padding.value = Expr(load);
    simplify_axes(padding);
    return padding;
}

}  // namespace

void inline_or_copy_padding(Program& program, Requests& requests) {
    std::set<std::string> paddings;
    for (const auto& stage : program.stages) {
        if (is_padding(stage)) paddings.insert(stage.name);
    }
    if (paddings.empty()) return;
    inline_where(program, requests, true);
    for (auto& stage : std::exchange(program.stages, {})) {
        // A mere copy of one may have its conditions now, along other axes.
        if (paddings.contains(stage.name) && is_padding(stage)) {
            auto border = stage;
            border.name = program.stage_names.fresh(stage.name + "_border");
            border.value = Expr(stage.value.access().fill, stage.value.type());
            simplify_axes(border);
            program.stages.push_back(std::move(border));
            stage = inside_of(std::move(stage));
        }
        program.stages.push_back(std::move(stage));
    }
}

void inline_maps(Program& program, Requests& requests) { inline_where(program, requests, false); }

}  // namespace evokernel::compiler
