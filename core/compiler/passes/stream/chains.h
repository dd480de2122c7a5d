#pragma once

#include "core/compiler/passes/stream/region.h"

// Makes one nest of a stream that runs from one product to another.
namespace evokernel::compiler::streaming {

/// The position of the latest product that the nest at `position` needs, through any nests between them.
std::optional<std::size_t> product_before(const Plan& plan, std::size_t position);

/// The position of the next nest that reads the one at `position`, if that is a product.
std::optional<std::size_t> product_after(const Plan& plan, std::size_t position);

/// Puts first those of `nests` that can run before the first of them, and returns how many they are. A mask
/// stays, so that a chain can take it in.
std::size_t clear_the_way(const Plan& plan, std::vector<Nest>& nests);

/// The region's nests, with the same rows, after which a product has its columns. Maps that
/// stood between them are inlined. Throws Obstacle.
std::vector<Nest> with_common_rows(const Plan& plan, const Region& region);

/// Throws Obstacle unless a row of `nest` needs no more of what the nest makes than a thread would hold.
void require_chain(const Plan& plan, const Nest& nest, std::int64_t widest);

}  // namespace evokernel::compiler::streaming
