#include "core/compiler/ir/check.h"

#include "core/compiler/ir/range.h"

namespace evokernel::compiler {
namespace {

/// Follows stages in their order of execution.
class StageChecker {
public:
    explicit StageChecker(const Frame& frame) : frame_(frame) {}

    std::optional<std::string> fault_in(const Stage& stage) {
        const auto fault = complaint_about(stage);
        for (const auto id : stage.buffers_written()) written_.insert(id);
        return fault.empty() ? std::nullopt : std::optional(fmt::format("`{}` {}", stage.name, fault));
    }

    std::optional<std::string> unwritten_output() const {
        for (BufferId id = 0; id < frame_.buffers.size(); ++id) {
            const auto& buffer = frame_.buffers[id];
            if (buffer.storage == Storage::Output && !buffer.overwrites && buffer.elements != 0 &&
                !written_.contains(id))
                return "nothing writes " + buffer.name;
        }
        return std::nullopt;
    }

private:
    std::string complaint_about(const Stage& stage) {
        if (stage.name.empty() || !names_.insert(stage.name).second) return "has no name of its own";
        if (stage.operators.empty()) return "came from no operator";
        if (stage.kept > stage.extents.size()) return "keeps more axes than it has";
        const auto& stored = frame_.buffers[stage.store.buffer];
        if (stored.storage <= Storage::Input) return "writes " + stored.name;
        for (const auto id : stage.buffers_read()) {
            const auto& buffer = frame_.buffers[id];
            if (buffer.storage != Storage::Input && !buffer.overwrites && buffer.elements != 0 &&
                !written_.contains(id))
                return fmt::format("reads {} before it is written", buffer.name);
            if (stored.storage == Storage::Prepared && buffer.storage != Storage::Prepared &&
                !buffer.is_weight)
                return fmt::format("is prepared, but reads {}", buffer.name);
        }
        if (stage.kind == StageKind::Body) return "";
        if (stage.value.type() != stage.store.type) return "stores another type than it computes";
        for (const auto& access : stage.accesses()) {
            const auto& name = frame_.buffers[access.buffer].name;
            if (access.strides.size() != stage.extents.size())
                return "has the wrong number of strides in " + name;
            if (leaves_buffer(stage, access)) return "reaches outside " + name;
        }
        return "";
    }

    /// Ranges are exact only for fixed sizes, and the last piece of a stream may be short.
    bool leaves_buffer(const Stage& stage, const Access& access) const {
        if (!access.is_plain() || !frame_.sizes.empty() || stage.is_streamed) return false;
        const auto range = positions_of(access, stage.extents);
        return range &&
               (range->low < 0 ||
                range->high >= static_cast<Number>(frame_.buffers[access.buffer].elements.upper_bound()));
    }

    const Frame& frame_;
    std::set<BufferId> written_;
    std::set<std::string> names_;
};

std::optional<std::string> fault_in_rows(const Nest& nest, const Stage& stage) {
    const auto rows = nest.rows.size();
    if (rows == 0 || stage.kept < rows || pick(stage.extents, axis_range(0, rows)) != nest.rows)
        return "does not start with its nest's rows";
    if (nest.stages.size() > 1 && (stage.kind != StageKind::Plain || stage.is_exact()))
        return "must be alone in its nest";
    if (stage.slices != nest.slices()) return "is in other slices than its nest";
    if (stage.is_streamed && !nest.stream) return "is streamed in a nest with no stream";
    return std::nullopt;
}

}  // namespace

std::optional<std::string> fault_in(const Program& program) {
    StageChecker checker(program);
    for (const auto& stage : program.stages) {
        if (auto fault = checker.fault_in(stage)) return fault;
    }
    return checker.unwritten_output();
}

std::optional<std::string> fault_in(const Plan& plan) {
    StageChecker checker(plan);
    for (const auto& nest : plan.nests) {
        for (const auto& stage : nest.stages) {
            for (const auto id : stage.buffers_read()) {
                if (auto fault = plan.paged.contains(id) ? checker.fault_in(plan.paged.at(id)) : std::nullopt)
                    return fault;
            }
            if (auto fault = checker.fault_in(stage)) return fault;
            if (const auto fault = fault_in_rows(nest, stage))
                return fmt::format("`{}` {}", stage.name, *fault);
        }
    }
    return checker.unwritten_output();
}

}  // namespace evokernel::compiler
