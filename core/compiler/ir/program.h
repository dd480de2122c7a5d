#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/compiler/ir/expression.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/tensor.h"

namespace evokernel::compiler {

/// What is `Prepared` depends on weights alone, and is computed once for many calls.
enum class Storage { Counting, Input, Output, Temporary, Prepared };

/// Where one of the graph's values lies in a buffer.
struct GraphValue {
    std::string name;
    Size offset;
    Extents shape;
    Extents strides;
};

struct Buffer {
    std::string name;  ///< an identifier, different for each buffer
    DType dtype = DType::Float32;
    Size elements;
    Storage storage = Storage::Temporary;
    std::size_t position = 0;  ///< in `in` or `out`

    /// How many loops over slices it lives within. Unless none, each thread has a copy of its own.
    std::size_t slice_depth = 0;

    /// Another buffer that is the same memory, and holds what that held before: a changed buffer's input, or
    /// an accumulator's value so far.
    std::optional<BufferId> overwrites;

    bool is_weight = false;           ///< an input that stays the same from call to call
    std::optional<GraphValue> value;  ///< if PyTorch also has it
    int writers = 0;                  ///< as last counted
    bool holds_bytes = false;         ///< PyTorch has it in 8-bit integers, whatever its type here

    /// The elements that it has room for, if only some tiles of it are ever in memory.
    std::optional<Size> in_flight;

    const Size& stored_elements() const { return in_flight ? *in_flight : elements; }
    std::int64_t most_bytes() const { return stored_elements().upper_bound() * element_bytes(dtype); }
    std::string stem() const { return name.substr(name.find('_') + 1); }
};

enum class Reduction { Sum, Product, Max, Min };

/// What a stage does along the axes after its first `kept`, whose iterations are independent.
enum class StageKind {
    Plain,    ///< reduces over them, if there are any
    Scan,     ///< stores each running reduction along the one such axis
    Scatter,  ///< stores at each index in turn, through lookups; its value may load what it replaces
    Body,     ///< someone else's code, whose value only says what it reads
};

/// Stores `value` over `extents`.
struct Stage {
    Extents extents;
    std::size_t kept = 0;
    Reduction reduction = Reduction::Sum;
    Expr value = 0.0;
    Access store;
    StageKind kind = StageKind::Plain;
    std::vector<Symbol> slices;  ///< the loops that it runs within, outermost first

    std::string name;                    ///< by which a schedule calls it
    std::vector<std::size_t> operators;  ///< that it came from, in order; the last is its own
    bool is_product = false;             ///< it stays one, although an operand is more than a load
    bool is_streamed = false;            ///< it runs within its nest's stream
    std::vector<BufferId> also_writes;   ///< for a body
    std::vector<BufferId> also_reads;    ///< the pages and the table of a paged operand

    /// Whether it needs arithmetic other than float32's, which only plain scalar code has.
    bool is_exact() const { return !value.is_all_float32(); }

    bool is_map() const { return kind == StageKind::Plain && kept == extents.size(); }
    bool reduces() const { return kind == StageKind::Plain && kept < extents.size(); }
    Extents kept_extents() const { return pick(extents, axis_range(0, kept)); }
    Size iterations() const { return element_count(extents); }
    Size results() const { return element_count(kept_extents()); }

    /// How many iterations there are for each index of the kept axes.
    Size terms() const { return element_count(std::span(extents).subspan(kept)); }

    bool reads(BufferId buffer) const;
    bool writes(BufferId buffer) const {
        return store.buffer == buffer || std::ranges::count(also_writes, buffer) > 0;
    }
    bool touches(BufferId buffer) const { return writes(buffer) || reads(buffer); }

    /// Each buffer once.
    std::vector<BufferId> buffers_read() const;
    std::vector<BufferId> buffers_written() const;

    /// Notes that it now does some of `other`'s work too.
    void take_operators_of(const Stage& other);

    /// The loads, the indices that they look up and the positions that bound them, then the store.
    std::vector<Access> accesses() const;

    /// Applies `change` to all of those.
    void change_accesses(const std::function<void(Access&)>& change);
};

/// One of the graph's nodes.
struct Operator {
    std::string name;  ///< by which a schedule calls it: "softmax", then "softmax2"
    std::string op;    ///< as PyTorch calls it
    int line = 0;      ///< of the task, if it is known
};

/// Hands out names, each once.
class Names {
public:
    /// `stem`, with a number if it is taken.
    std::string fresh(const std::string& stem);

private:
    std::unordered_map<std::string, int> uses_;
};

/// What stages refer to, however they are arranged.
struct Frame {
    std::vector<Buffer> buffers{{.name = "index", .storage = Storage::Counting}};
    std::vector<Symbol> sizes;  ///< those that vary, in the order of `run`'s argument
    std::vector<Operator> operators;
    Names buffer_names;
    Names stage_names;

    /// Adds a temporary, named after `purpose`.
    BufferId add_temporary(std::string_view purpose, const Size& elements, DType type = DType::Float32);

    /// Gives a new `stage` the operators of the one that it serves, and a name after what it stores.
    Stage named(Stage stage, const Stage& served);
};

/// A task as stages in order of execution.
struct Program : Frame {
    std::vector<Stage> stages;

    /// While the graph is lowered: the operator in hand, and the number that ends the names of what it makes.
    std::size_t current_operator = 0;
    std::string name_ending;

    /// Brings each buffer's `writers` up to date.
    void count_writers();

    /// For each buffer, the positions of the stages that read it.
    std::vector<std::vector<std::size_t>> readers() const;

    /// Drops the stages whose results nothing wants.
    void drop_unread_stages();

    /// Whether `stage` alone fills its buffer, so that an element's address tells which iteration wrote it.
    bool fills_buffer(const Stage& stage) const;

    /// Whether `stage` writes part of a changed buffer, and leaves the rest as it was.
    bool patches(const Stage& stage) const {
        return buffers[stage.store.buffer].overwrites && !fills_buffer(stage);
    }

    /// Whether `stage` would still read what it reads now, if it were done within the later stage `place`.
    bool may_put_off(std::size_t stage, std::size_t place) const;
};

Number identity_of(Reduction reduction, DType type = DType::Float32);

/// The operation that combines two values as `reduction` does.
Op combining(Reduction reduction);

/// What a scatter adds to the element that it replaces, if that is all it does.
std::optional<Expr> addend_of(const Stage& stage);

}  // namespace evokernel::compiler
