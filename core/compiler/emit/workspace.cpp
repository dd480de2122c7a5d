#include "core/compiler/emit/workspace.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kAlignment = 512;

/// The first and the last nest during which a buffer must keep its contents.
struct Lifetime {
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;

    bool overlaps(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

Lifetime lifetime_of(const Plan& plan, BufferId id) {
    const auto depth = plan.buffers[id].slice_depth;
    const auto touches = [&](const Nest& nest) { return nest.reads(id) || nest.writer_of(id) != nullptr; };
    // A loop comes round again, so a buffer from outside it lasts for all of it.
    std::set<Symbol> loops;
    for (const auto& nest : plan.nests) {
        if (nest.slices().size() > depth && touches(nest)) loops.insert(nest.slices()[depth]);
    }
    Lifetime lifetime;
    for (std::size_t position = 0; position < plan.nests.size(); ++position) {
        const auto& nest = plan.nests[position];
        if (touches(nest) || (nest.slices().size() > depth && loops.contains(nest.slices()[depth])))
            lifetime = {std::min(lifetime.first, position), position};
    }
    return lifetime;
}

class Arena {
public:
    /// The lowest offset that is free for all of `lifetime`.
    std::int64_t place(std::int64_t bytes, const Lifetime& lifetime) {
        std::int64_t offset = 0;
        for (const auto& [start, tenant] : tenants_) {
            if (tenant.lifetime.overlaps(lifetime) && start < offset + bytes)
                offset = std::max(offset, tenant.end);
        }
        tenants_.emplace(offset, Tenant{offset + bytes, lifetime});
        bytes_ = std::max(bytes_, offset + bytes);
        return offset;
    }

    std::int64_t bytes() const { return bytes_; }

private:
    struct Tenant {
        std::int64_t end = 0;
        Lifetime lifetime;
    };
    std::multimap<std::int64_t, Tenant> tenants_;
    std::int64_t bytes_ = 0;
};

}  // namespace

WorkspaceLayout::WorkspaceLayout(const Plan& plan, const std::set<BufferId>& buffers) {
    Arena shared;
    Arena own;
    for (const auto id : buffers) {
        const auto& buffer = plan.buffers[id];
        if (buffer.storage != Storage::Temporary) continue;
        offsets[id] = (buffer.slice_depth == 0 ? shared : own)
                          .place(round_up(buffer.most_bytes(), kAlignment), lifetime_of(plan, id));
    }
    shared_bytes = shared.bytes();
    thread_bytes = own.bytes();
}

void open_run(Code& code, const Plan& plan, std::int64_t workspace_bytes, bool uses_stream) {
    if (workspace_bytes > 0) {
        code.line("extern \"C\" size_t workspace_bytes(const int64_t*) {{ return {}; }}", workspace_bytes);
        code.line("");
    }
    code.open(
        "extern \"C\" void run(void* const* in, void* const* out, const int64_t*{}, void* workspace, "
        "void*{})",
        plan.sizes.empty() ? "" : " sizes", uses_stream ? " stream" : "");
    for (std::size_t i = 0; i < plan.sizes.size(); ++i)
        code.line("const int64_t {} = sizes[{}];", plan.sizes[i].name, i);
}

}  // namespace evokernel::compiler
