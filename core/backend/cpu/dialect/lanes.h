#pragma once

#include "core/backend/cpu/dialect/tilings.h"
#include "core/compiler/print/instructions.h"

namespace evokernel::compiler::cpu {

inline std::string_view type_of(const Buffer& buffer) {
    return element_type(buffer.dtype, "Float16", "BFloat16");
}

/// The parameter that holds a shared loop's index. For a tile, that is its first.
inline std::string parameter_of(const Loop& loop) {
    return loop.is_over_tiles() ? "first_" + loop.index : loop.index;
}

/// The bodies of a nest's function, for each form of tile.
NestBody print_row(const NestJob& job, Helpers& helpers);
NestBody print_tile(const NestJob& job, Helpers& helpers);
NestBody print_turned(const NestJob& job, Helpers& helpers);
NestBody print_product(const NestJob& job, Helpers& helpers);

/// The body of a function that packs all of a product's right operand.
NestBody print_prepacking(const NestJob& job, Helpers& helpers);

/// Writes the loads, arithmetic and stores of one vector, whose count of lanes is the variable `lanes`.
class Lanes {
public:
    using Axis = std::optional<std::size_t>;

    Lanes(const NestJob& job, Helpers& helpers, NestBody& body)
        : job_(job), body_(body), arithmetic_(helpers, true) {}

    void need(std::string_view helper) { arithmetic_.need(helper); }
    std::string row_value(BufferId buffer) const { return row_variable(job_.plan.buffers[buffer]); }

    /// `own` may spell some loads in another way, and gives nothing for the rest.
    std::string value_of(const Expr& value, Axis lane_axis, const Arithmetic::Loader& own = nullptr);

    std::string place(const Access& access);
    std::string pointer(const Access& access) { return "&" + place(access); }
    std::string within_bounds(const Access& load) const {
        return compiler::within_bounds(job_.nest, as_seen(load));
    }
    void store(const Access& access, Axis lane_axis, const std::string& value);
    void prefetch(const Stage& stage);

    /// Declares the indices of `axes` from one that counts through them all. An axis that runs on into the
    /// next, for all of `accesses`, is folded into that one, and no address mentions it until the next such
    /// call.
    void unflatten(std::string_view flat_index, const Axes& axes, const std::vector<Access>& accesses);

    std::set<BufferId> in_registers;  ///< under the names that `row_value` gives
    std::set<BufferId> on_stack;      ///< of which only the current row is kept

private:
    Access as_seen(Access access) const;
    std::string in_each_lane(const Access& access, std::size_t lane_axis);
    std::string load(const Access& access, Axis lane_axis);
    std::string load_inside(const Access& access, Axis lane_axis);

    const NestJob& job_;
    NestBody& body_;
    Arithmetic arithmetic_;
    std::set<std::size_t> folded_axes_;
};

}  // namespace evokernel::compiler::cpu
