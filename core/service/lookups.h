#pragma once

#include "core/generate/answer.h"
#include "core/memory/memory.h"

// What a model or an agent may ask to see.
namespace evokernel {

/// The items that best match `query` and are not banned. Those that document it as a name come first.
std::vector<Match> search_items(const Memory& memory, const Reach& reach, const std::vector<ItemKind>& kinds,
                                const std::string& query, std::size_t count);

struct LookedUp {
    std::string text;
    std::vector<const MemoryItem*> items;  ///< that it has
};

/// The API templates for some names or a question, and a word on each name that cannot be used.
LookedUp look_up_names(const Memory& memory, const Reach& reach, const std::string& query);

/// `piece` is "part NAME", "helper NAME", "stages", "loops" or "source". With none, it gives the kernel in
/// short, and its result. Throws InputError, which says what there is.
std::string read_kernel(const Problem& problem, const Attempt& attempt, std::string_view piece);

/// A verdict, with the profile and the parts of a kernel that passed.
std::string report_on(const Problem& problem, const Attempt& attempt);

}  // namespace evokernel
