#pragma once

#include "core/compiler/passes/stream/region.h"

// Makes one nest of a stream that runs from one product to another.
namespace evokernel::compiler::streaming {

/// The position of the product that makes a region's terms. Throws Obstacle.
std::size_t head_of_chain(const Plan& plan, const Region& region);

/// The region's nests from `head` on, with the same rows, after which a product has its columns. Maps that
/// stood between them are inlined. Throws Obstacle.
std::vector<Nest> with_common_rows(const Plan& plan, const Region& region, std::size_t head);

/// Throws Obstacle unless a row of `nest` needs no more of what the nest makes than a thread would hold.
void require_chain(const Plan& plan, const Nest& nest, std::int64_t widest);

}  // namespace evokernel::compiler::streaming
