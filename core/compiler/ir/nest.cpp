#include "core/compiler/ir/nest.h"

namespace evokernel::compiler {
namespace {

double cost_of_vector(const Access& access, std::size_t lane_axis, int lanes) {
    const auto& stride = access.strides[lane_axis];
    if (access.looks_up_along(lane_axis)) return 2 * lanes;
    return stride == 0 || stride == 1 ? 1 : stride == 2 || stride == -1 ? 3 : 2 * lanes;
}

double vectors_per_element(const Size& length, int lanes) {
    return static_cast<double>(divide_up(length.largest(), lanes)) / static_cast<double>(length.largest());
}

}  // namespace

const Step* Nest::writer_of(BufferId buffer) const {
    const auto found = std::ranges::find(steps, buffer, [](const Step& step) { return step.store.buffer; });
    return found == steps.end() ? nullptr : &*found;
}

bool Nest::is_row_value(BufferId buffer) const {
    const auto* writer = writer_of(buffer);
    return writer != nullptr && gives_row_value(*writer);
}

bool Nest::reads(BufferId buffer) const {
    return std::ranges::any_of(steps, [&](const Step& step) { return step.reads(buffer); });
}

bool Nest::reduces() const { return std::ranges::any_of(steps, &Step::reduces); }

bool Nest::spans_rows(int lanes) const {
    if (const auto& first = steps.front(); first.kind == StepKind::Scatter)
        return !has_own_axes(first) ||
               (first.store.strides[rows.size() - 1] == 1 && !first.store.looks_up_along(rows.size() - 1));
    // Rough counts of instructions for one row, either way.
    double across = 0;
    double along = 0;
    for (const auto& step : steps) {
        if (!has_own_axes(step)) continue;
        double each_across = 1;
        double each_along = 1;
        for (const auto& access : step.accesses()) {
            if (is_row_value(access.buffer) || access.counts()) continue;
            each_across += cost_of_vector(access, rows.size() - 1, lanes);
            each_along += cost_of_vector(access, step.extents.size() - 1, lanes);
        }
        const auto iterations = static_cast<double>(own_iterations(step).largest());
        const auto& length = step.extents.back();
        across += iterations * each_across * vectors_per_element(rows.back(), lanes);
        along += iterations * each_along * vectors_per_element(length, lanes);
        if (step.reduces()) along += iterations / static_cast<double>(length.largest()) * lanes;
    }
    return across <= along;
}

bool Plan::escapes(const Nest& nest, BufferId buffer) const {
    return buffers[buffer].storage == Storage::Output || std::ranges::any_of(nests, [&](const Nest& other) {
               return &other != &nest && other.reads(buffer);
           });
}

bool Plan::is_read(BufferId buffer) const {
    return std::ranges::any_of(nests, [&](const Nest& nest) { return nest.reads(buffer); });
}

bool Plan::is_aliased(const Nest& nest, BufferId buffer) const {
    return std::ranges::any_of(nest.steps, [&](const Step& step) {
        const auto old = buffers[step.store.buffer].overwrites;
        return old && nest.reads(*old) && (buffer == *old || buffer == step.store.buffer);
    });
}

bool Plan::works_in_place(const Nest& nest) const {
    return std::ranges::any_of(nest.steps,
                               [&](const Step& step) { return is_aliased(nest, step.store.buffer); });
}

std::string Plan::name_of(const Nest& nest) const {
    const auto& name = buffers[nest.steps.back().store.buffer].name;
    return fmt::format("step{}_{}", &nest - nests.data() + 1, name.substr(name.find('_') + 1));
}

}  // namespace evokernel::compiler
