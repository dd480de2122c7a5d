#pragma once

#include "core/memory/memory.h"

namespace evokernel {

struct ApiQuery {
    std::string target;
    std::string diagnostics;  ///< what the compiler or the verifier said of the last attempt
    std::string code;         ///< the code that the generator will be shown
    std::string text;         ///< prose to match by meaning
    std::vector<std::string> tags;
    std::size_t count = 0;           ///< places beyond the bundle
    std::string task;                ///< its name, for the pins and bans that are for it alone
    std::vector<std::string> needs;  ///< words for the work in hand
    bool has_bundle = true;          ///< a kernel that works shows the basics itself
};

/// API templates, which values have no say in. The target's bundle and the pinned come first. The places left
/// go to names in the diagnostics and near misses of unknown ones, then to what the work needs, to names in
/// the code, and by meaning and category. Each entry is chosen, and has its reason.
std::vector<PoolEntry> look_up_api(const Memory& memory, const Memory::Moment& moment, const ApiQuery& query);

}  // namespace evokernel
