#pragma once

#include <map>

#include "core/compiler/ir/size.h"

namespace evokernel::compiler {

constexpr std::int64_t kBufferAlignment = 512;

/// The first and the last moment at which a buffer must keep its contents.
struct Lifetime {
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;

    void include(std::size_t moment) { *this = {std::min(first, moment), std::max(last, moment)}; }
    bool overlaps(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

/// Where buffers lie in one stretch of memory. Those that are never live at once share room.
class Arena {
public:
    /// `bytes` is at the largest sizes. If it depends on a constant, the buffer has room of its own.
    void add(std::size_t id, const Size& bytes, const Lifetime& lifetime);

    /// These hold once all have been added.
    Size offset_of(std::size_t id) const;
    Size bytes() const { return fixed_bytes_ + further_bytes_; }

private:
    struct Tenant {
        std::int64_t end = 0;
        Lifetime lifetime;
    };

    std::multimap<std::int64_t, Tenant> tenants_;
    std::map<std::size_t, std::int64_t> fixed_offsets_;
    std::map<std::size_t, Size> further_offsets_;  ///< past all of the others
    std::int64_t fixed_bytes_ = 0;
    Size further_bytes_;
};

}  // namespace evokernel::compiler
