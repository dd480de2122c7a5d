#pragma once

#include "core/compiler/ir/nest.h"
#include "core/compiler/schedule/requests.h"
#include "core/compiler/traits.h"
#include "core/domain/candidate.h"

// The passes, in the order in which they run. One that takes `requests` carries out the steps of one word.
namespace evokernel::compiler {

/// Does in float32, which has vector code, each stage of another type for which that changes no output: one
/// on whole numbers that are known to be small, or one that only passes on values that are rounded in the
/// end.
void carry_in_float32(Program& program);

/// Puts one stage in the place of all that each body does. Throws Unsupported if its tensors are not as it
/// expects them.
void place_bodies(Program& program, const std::vector<Body>& bodies);

/// What a body may rely on about a buffer.
std::string layout_of(const Buffer& buffer);

/// `inline`, for padding alone. What is left of that becomes a fill and a copy, which need no conditions.
void inline_or_copy_padding(Program& program, Requests& requests);

/// `inline`: computes pointwise stages inside the stages that read them.
void inline_maps(Program& program, Requests& requests);

/// `factor`: where a product's results are only summed, sums its operands instead, and multiplies what is
/// left. Says whether there was such a product.
bool sum_before_products(Program& program, Requests& requests);

/// `fold`: moves a constant scale that follows a product into its weights.
void fold_into_weights(Program& program, Requests& requests);

/// `prepare`: has stages that depend on weights alone run once, and puts them first.
void prepare_weights(Program& program, Requests& requests);

/// Drops a rounding to 16 bits that the store repeats.
void leave_rounding_to_stores(Program& program);

/// `spread`: gives a reduction with few results a first stage with more, so that `cores` can share it.
void split_reductions(Program& program, Requests& requests, const Traits& traits, int cores);

/// `slice`: runs chains of stages a slice at a time, so that what they pass on stays in a core's cache. An
/// intermediate that no other stage wants shrinks to one slice.
void slice_program(Program& program, Requests& requests, std::int64_t cache_bytes, int cores);

/// `fuse`: puts each stage in a nest. It joins the nest before it if it reads only its own row of that. Where
/// a nest's stages must `share_tiles`, a large one stays apart from much smaller ones unless it is named.
std::vector<Nest> form_nests(const Program& program, std::vector<Stage> stages, Requests& requests, int cores,
                             bool share_tiles = false);

/// Where a changed buffer would be replaced while its old value is still wanted, the new one waits in a
/// temporary until the end.
void keep_old_values(Plan& plan);

/// `stream`: has reductions of which one needs another's result share one walk over their terms.
void stream_reductions(Plan& plan, Requests& requests, const Traits& traits, const Hardware& hardware);

/// `atomic`: a scatter that only adds can take its terms in any order, so it is a map whose stores are
/// atomic.
std::optional<Nest> in_any_order(const Plan& plan, const Nest& nest);

inline bool is_atomic(const Nest& nest) {
    return nest.stages.front().is_map() && !nest.stages.front().store.lookups.empty();
}

/// `prepare`, for the nests that a backend has added.
void prepare_weights(Plan& plan, Requests& requests);

/// `page`: has a product read a gather of whole pages where they lie, through its table.
void page_gathers(Plan& plan, Requests& requests, const Traits& traits);

/// Marks the nests that are to run in the launch of the one before.
void join_launches(Plan& plan, Requests& requests, const Traits& traits);

}  // namespace evokernel::compiler
