#pragma once

#include "core/compiler/ir/nest.h"

namespace evokernel::compiler {

/// Does in float32, which has vector code, each step of another type for which that changes no output: one on
/// whole numbers that are known to be small, or one that only passes on values that are rounded in the end.
void carry_in_float32(Program& program);

/// Drops a rounding to 16 bits that the store repeats.
void leave_rounding_to_stores(Program& program);

/// Computes pointwise steps inside the steps that read them, where that costs no more than storing them.
/// With `recompute`, also where several steps would each repeat costly work.
void inline_maps(Program& program, bool recompute);

/// Where a product's results are only summed, sums its operands instead, and multiplies what is left.
void sum_before_products(Program& program);

/// Gives a reduction with fewer results than `cores` a first stage with more, so that all cores can share it.
void split_reductions(Program& program, int cores);

/// Runs chains of steps a slice at a time, so that about `cache_bytes` of what they pass on is live at once.
/// An intermediate that no other step wants shrinks to one slice.
void slice_program(Program& program, std::int64_t cache_bytes, int cores);

/// Puts each of `steps` in a nest. With `fuse`, a step joins the nest before it if it reads only its own row
/// of it. Where a nest's steps must `share_tiles`, a large one stays apart from much smaller ones.
std::vector<Nest> form_nests(const Program& program, const std::vector<Step>& steps, bool fuse, int cores,
                             bool share_tiles = false);

/// Where a changed buffer would be replaced while its old value is still wanted, the new one waits in a
/// temporary until the end.
void keep_old_values(Program& program, std::vector<Nest>& nests);

}  // namespace evokernel::compiler
