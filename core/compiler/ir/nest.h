#pragma once

#include "core/compiler/ir/contraction.h"

namespace evokernel::compiler {

/// Steps that share one loop over independent rows. Each step's first axes are the rows; the rest are its
/// own. A step with no axes of its own, or one that reduces them, gives one value per row. A scan, a
/// scatter or an exact step is alone in its nest, and nothing that a nest writes is reached through a lookup
/// in it, a scatter's aside.
struct Nest {
    Extents rows;
    std::vector<Step> steps;

    bool has_own_axes(const Step& step) const { return step.extents.size() > rows.size(); }
    bool gives_row_value(const Step& step) const {
        return step.kind == StepKind::Plain && step.kept == rows.size();
    }
    Size own_iterations(const Step& step) const {
        return element_count(std::span(step.extents).subspan(rows.size()));
    }
    const std::vector<Symbol>& slices() const { return steps.front().slices; }
    const Step* writer_of(BufferId buffer) const;
    bool is_row_value(BufferId buffer) const;
    bool reads(BufferId buffer) const;
    bool reduces() const;
    bool is_exact() const { return steps.front().is_exact(); }

    /// Whether a vector's lanes should span neighbouring rows, rather than run along each step's last axis.
    bool spans_rows(int lanes) const;
};

/// A program after scheduling, ready to be written out.
struct Plan {
    std::vector<Buffer> buffers;
    std::vector<Nest> nests;
    std::vector<Symbol> sizes;

    /// Whether `buffer`, which `nest` writes, is wanted outside it.
    bool escapes(const Nest& nest, BufferId buffer) const;
    bool is_read(BufferId buffer) const;

    /// Whether `nest` reaches the memory of `buffer` under two names, as a changed buffer's old and new
    /// value.
    bool is_aliased(const Nest& nest, BufferId buffer) const;
    bool works_in_place(const Nest& nest) const;

    /// A name for `nest`'s function, after what it computes.
    std::string name_of(const Nest& nest) const;
};

}  // namespace evokernel::compiler
