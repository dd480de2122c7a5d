#pragma once

#include <set>

#include "core/compiler/ir/contraction.h"

namespace evokernel::compiler {

/// How many terms of a stream matter, where the rest are masked: `offset`, plus what `load` gives.
struct Length {
    Size offset;
    std::optional<Access> load;  ///< over the nest's rows
};

/// Where a mask begins or ends a row's terms.
struct Limit {
    Access position;  ///< it counts, over the nest's rows
    bool is_end = true;
    std::optional<Access> load;  ///< of a whole number, which is added to that
};

/// One walk over the terms of several reductions, a piece at a time. Each has an accumulator, which stages
/// start before the loop, and correct and carry on within it.
struct Stream {
    Symbol piece;   ///< a constant
    Symbol start;   ///< of the piece in hand
    Symbol length;  ///< likewise
    Size extent;
    bool spans_nests = false;  ///< its loop is round whole nests, and not within the rows of one
    std::optional<Length> unmasked;

    /// A chain's nest has two products besides, and stages with a value for each column of the second.
    bool is_chain = false;
    std::vector<Limit> limits;                     ///< of a chain
    std::map<std::string, Expr> values_in_limits;  ///< by the stages whose masks then decide nothing
};

/// Stages that share one loop over independent rows. Each stage's first axes are the rows; the rest are its
/// own. A stage with no axes of its own, or one that reduces them, gives one value per row. A scan, a
/// scatter, a body or an exact stage is alone in its nest, and nothing that a nest writes is reached through
/// a lookup in it, a scatter's aside.
struct Nest {
    Extents rows;
    std::vector<Stage> stages;
    std::optional<Stream> stream;
    bool joins = false;    ///< it runs in the launch of the nest before it, once all cores have ended that
    std::size_t part = 0;  ///< once there are parts; for a prepared nest, the first that needs it

    /// That of the stage by which a schedule is best told of it.
    const std::string& name() const;

    bool has_inner_stream() const { return stream && !stream->spans_nests; }
    bool is_chain() const { return stream && stream->is_chain; }
    bool is_body() const { return stages.front().kind == StageKind::Body; }

    /// Each buffer once.
    std::set<BufferId> buffers_read() const;
    std::set<BufferId> buffers_written() const;

    bool has_own_axes(const Stage& stage) const { return stage.extents.size() > rows.size(); }
    bool gives_row_value(const Stage& stage) const {
        return stage.kind == StageKind::Plain && stage.kept == rows.size();
    }
    Size own_iterations(const Stage& stage) const {
        return element_count(std::span(stage.extents).subspan(rows.size()));
    }
    const std::vector<Symbol>& slices() const { return stages.front().slices; }
    const Stage* writer_of(BufferId buffer) const;
    bool is_row_value(BufferId buffer) const;
    bool reads(BufferId buffer) const;
    bool reduces() const;
    bool is_exact() const { return stages.front().is_exact(); }

    /// Whether a vector's lanes should span neighbouring rows, rather than run along each stage's last axis.
    bool spans_rows(int lanes) const;
};

/// A task as nests in order of execution.
struct Plan : Frame {
    std::vector<Nest> nests;
    std::vector<int> reading_nests;  ///< for each buffer, as last counted

    /// Buffers that are never filled, with the gathers that would fill them.
    std::map<BufferId, Stage> paged;

    void count_readers();

    bool is_prepared(const Nest& nest) const {
        return buffers[nest.stages.front().store.buffer].storage == Storage::Prepared;
    }

    /// The accumulator that `stage` carries on to the next piece within its own nest, if it does.
    std::optional<BufferId> carried_by(const Nest& nest, const Stage& stage) const;
    bool is_carried(const Nest& nest, BufferId buffer) const;

    /// Whether `buffer`, which `nest` writes, is wanted outside it.
    bool escapes(const Nest& nest, BufferId buffer) const;
    bool is_read(BufferId buffer) const;

    /// Whether `nest` reaches the memory of `buffer` under two names, as a changed buffer's old and new
    /// value.
    bool is_aliased(const Nest& nest, BufferId buffer) const;
    bool works_in_place(const Nest& nest) const;
};

}  // namespace evokernel::compiler
