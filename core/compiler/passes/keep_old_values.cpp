#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

/// Whether `nest` reads of `old` only the element that `writer` is about to replace.
bool reads_in_time(const Nest& nest, const Stage& writer, BufferId old) {
    if (!nest.reads(old)) return true;
    const auto is_in_time = [&](const Stage& stage) {
        const auto accesses = stage.accesses();
        return stage.is_map() && !nest.has_own_axes(stage) && !transposed_axis(stage) &&
               std::ranges::all_of(accesses, [&](const Access& access) {
                   return access.buffer != old ||
                          (&stage <= &writer && access.lookups.empty() &&
                           access.offset == writer.store.offset && access.strides == writer.store.strides);
               });
    };
    return std::ranges::all_of(nest.stages, is_in_time);
}

bool comes_too_soon(const std::vector<Nest>& nests, BufferId output, BufferId old) {
    const auto writes = [&](const Nest& nest) { return nest.writer_of(output) != nullptr; };
    const auto nest = std::ranges::find_if(nests, writes);
    return nest != nests.end() &&
           (!reads_in_time(*nest, *nest->writer_of(output), old) ||
            std::any_of(nest + 1, nests.end(), [&](const Nest& later) { return later.reads(old); }));
}

}  // namespace

void keep_old_values(Plan& plan) {
    auto& nests = plan.nests;
    for (BufferId id = 0; id < plan.buffers.size(); ++id) {
        const auto output = plan.buffers[id];
        if (!output.overwrites || !comes_too_soon(nests, id, *output.overwrites)) continue;
        const auto type = arithmetic_of(output.dtype);
        const auto waiting = plan.add_temporary("new_" + output.name.substr(4), output.elements, type);
        const auto writer = *std::ranges::find_if(nests, [&](const Nest& nest) {
                                 return nest.writer_of(id) != nullptr;
                             })->writer_of(id);
        for (auto& nest : nests) {
            for (auto& stage : nest.stages)
                stage.change_accesses(
                    [&](Access& access) { access.buffer = access.buffer == id ? waiting : access.buffer; });
        }
        const auto whole = [&](BufferId buffer) { return Access{buffer, 0, {1}, {}, type}; };
        auto copy = plan.named({{output.elements}, 1, {}, Expr(whole(waiting)), whole(id)}, writer);
        copy.slices.clear();
        nests.push_back({{output.elements}, {std::move(copy)}});
    }
}

}  // namespace evokernel::compiler
