#include "core/compiler/print/arena.h"

namespace evokernel::compiler {

void Arena::add(std::size_t id, const Size& bytes, const Lifetime& lifetime) {
    if (!bytes.is_fixed()) {
        constexpr std::int64_t kCacheLine = 64;
        further_offsets_[id] = further_bytes_;
        further_bytes_ += bytes.with_coefficients_rounded_up(kCacheLine);
        return;
    }
    const auto room = round_up(bytes.fixed(), kBufferAlignment);
    std::int64_t offset = 0;
    for (const auto& [start, tenant] : tenants_) {
        if (start >= offset + room) break;
        if (tenant.lifetime.overlaps(lifetime)) offset = std::max(offset, tenant.end);
    }
    tenants_.emplace(offset, Tenant{offset + room, lifetime});
    fixed_offsets_[id] = offset;
    fixed_bytes_ = std::max(fixed_bytes_, offset + room);
}

Size Arena::offset_of(std::size_t id) const {
    return fixed_offsets_.contains(id) ? fixed_offsets_.at(id) : fixed_bytes_ + further_offsets_.at(id);
}

}  // namespace evokernel::compiler
