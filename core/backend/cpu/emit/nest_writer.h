#pragma once

#include <span>

#include "core/compiler/emit/code.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

inline std::string_view type_of(const Buffer& buffer) {
    return element_type(buffer.dtype, "Float16", "BFloat16");
}

/// A loop over the independent parts of a nest. Threads share these loops.
struct PartLoop {
    std::string index;
    Size extent;
    std::int64_t step = 1;
};

/// A function that computes one part of a nest.
struct NestCode {
    std::string description;
    Code body;
    std::vector<PartLoop> loops;
    std::set<BufferId> arguments;  ///< the buffers in memory that the body touches
    bool streams = false;
};

/// Writes one nest for a processor. The forms differ in what a part is.
class NestWriter {
public:
    /// `cores` is how many share the parts.
    NestWriter(const Plan& plan, const Nest& nest, const Knobs& knobs, const Hardware& hardware, int cores,
               Arithmetic& arithmetic)
        : plan_(plan),
          nest_(nest),
          knobs_(knobs),
          hardware_(hardware),
          cores_(cores),
          arithmetic_(arithmetic) {}

    NestCode write() &&;

private:
    using LaneAxis = std::optional<std::size_t>;
    static constexpr std::int64_t kPrefetchElements = 512;

    /// A part is a row, in scalar code of any type.
    void write_exact();

    /// A part is a row, and vectors run along each step's last axis.
    void write_row();
    void write_row_step(const Step& step);
    void write_prefetch(const Step& step);

    /// A part is a tile of neighbouring rows, one in each lane.
    void write_tile();
    std::int64_t tile_width() const;
    bool fits_registers(const Step& step) const;
    void over_tile(std::string_view walk, const std::function<void()>& write_lanes);
    std::string tile_value(const Step& step);
    void write_in_registers(std::span<const Step> steps);
    void declare_long_sums(std::string_view running);
    void write_long_reduction(const Step& step);
    void write_tile_pass(const Step& step);

    /// A part is a block of a map that reads along `read_axis` and writes along its last.
    void write_transpose(std::size_t read_axis);

    /// A part is a block of a contraction, with the later steps as its epilogue.
    bool suits_product() const;
    void write_product(Contraction product);
    void write_depth_walk(const Contraction& product);
    void write_epilogue(const Contraction& product, std::size_t lane_axis);

    /// Declares the indices of `axes` from one that counts through them all. An axis that runs on into the
    /// next, for all of `accesses`, is folded into that one, and no later address mentions it.
    void unflatten(std::string_view flat_index, const Axes& axes, const std::vector<Access>& accesses);

    /// Opens the loops over a step's own axes before `end_axis`, and returns how many.
    std::size_t open_own_loops(const Step& step, std::size_t end_axis);
    std::string row_value(BufferId buffer) const { return row_variable(plan_.buffers[buffer]); }

    /// The step's value, given that the `in_registers_` are named by `row_value`.
    std::string value_of(const Step& step, LaneAxis lane_axis);
    std::string place(Access access);
    std::string pointer(const Access& access) { return "&" + place(access); }
    std::string in_each_lane(const Access& access, std::size_t lane_axis);
    std::string load(const Access& access, LaneAxis lane_axis);
    void store(const Access& access, LaneAxis lane_axis, const std::string& value);
    std::int64_t unroll() const { return std::max<std::int64_t>(knobs_.unroll, 1); }

    const Plan& plan_;
    const Nest& nest_;
    const Knobs& knobs_;
    const Hardware& hardware_;
    int cores_;
    Arithmetic& arithmetic_;
    NestCode code_;
    Code& body_ = code_.body;
    std::set<BufferId> in_registers_;
    std::set<BufferId> row_scratch_;  ///< intermediates of which only the current row is kept, on the stack
    std::set<std::size_t> folded_axes_;
    bool may_stream_ = true;
};

}  // namespace evokernel::compiler
