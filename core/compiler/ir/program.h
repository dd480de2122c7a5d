#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compiler/ir/expression.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/tensor.h"

namespace evokernel::compiler {

enum class Storage { Counting, Input, Output, Temporary };

struct Buffer {
    std::string name;  ///< an identifier, different for each buffer
    DType dtype = DType::Float32;
    Size elements;
    Storage storage = Storage::Temporary;
    std::size_t position = 0;  ///< in `in` or `out`

    /// How many loops over slices it lives within. Unless none, each thread has a copy of its own.
    std::size_t slice_depth = 0;

    /// For a changed buffer's output: the input that is the same memory, and so holds what it held at first.
    std::optional<BufferId> overwrites;

    std::int64_t most_bytes() const { return elements.upper_bound() * element_bytes(dtype); }
};

enum class Reduction { Sum, Product, Max, Min };

/// What a step does along the axes after its first `kept`, whose iterations are independent.
enum class StepKind {
    Plain,    ///< reduces over them, if there are any
    Scan,     ///< stores each running reduction along the one such axis
    Scatter,  ///< stores at each index in turn, through lookups; its value may load what it replaces
};

/// Stores `value` over `extents`.
struct Step {
    Extents extents;
    std::size_t kept = 0;
    Reduction reduction = Reduction::Sum;
    Expr value = 0.0;
    Access store;
    StepKind kind = StepKind::Plain;
    std::vector<Symbol> slices;  ///< the loops that it runs within, outermost first

    /// Whether it needs arithmetic other than float32's, which only plain scalar code has.
    bool is_exact() const { return !value.is_all_float32(); }

    bool is_map() const { return kind == StepKind::Plain && kept == extents.size(); }
    bool reduces() const { return kind == StepKind::Plain && kept < extents.size(); }
    Extents kept_extents() const { return pick(extents, axis_range(0, kept)); }
    Size iterations() const { return element_count(extents); }
    Size results() const { return element_count(kept_extents()); }

    /// How many iterations there are for each index of the kept axes.
    Size terms() const { return element_count(std::span(extents).subspan(kept)); }

    bool reads(BufferId buffer) const;
    bool touches(BufferId buffer) const { return store.buffer == buffer || reads(buffer); }

    /// The loads, the indices that are looked up, then the store.
    std::vector<Access> accesses() const;

    /// Applies `change` to all of those.
    void change_accesses(const std::function<void(Access&)>& change);
};

/// A task as steps in order of execution.
struct Program {
    std::vector<Buffer> buffers{{.name = "index", .storage = Storage::Counting}};
    std::vector<Step> steps;
    std::vector<Symbol> sizes;  ///< those that vary, in the order of `run`'s argument

    /// Adds a temporary, named after `purpose`.
    BufferId add_temporary(std::string_view purpose, const Size& elements, DType type = DType::Float32);

    /// Whether `step` alone fills its buffer, so that an element's address tells which iteration wrote it.
    bool fills_buffer(const Step& step) const;

    /// Whether `step` writes part of a changed buffer, and leaves the rest as it was.
    bool patches(const Step& step) const {
        return buffers[step.store.buffer].overwrites && !fills_buffer(step);
    }

    /// Whether `step` would still read what it reads now, if it were done within the later step `place`.
    bool may_put_off(std::size_t step, std::size_t place) const;
};

Number identity_of(Reduction reduction, DType type = DType::Float32);

/// The operation that combines two values as `reduction` does.
Op combining(Reduction reduction);

/// What a scatter adds to the element that it replaces, if that is all it does.
std::optional<Expr> addend_of(const Step& step);

}  // namespace evokernel::compiler
