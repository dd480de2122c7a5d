#pragma once

#include "core/backend/target.h"
#include "core/backend/tools.h"

namespace evokernel {

/// Compiles those pieces of `source` whose objects are not cached, and links all in `folder`, which has
/// task.h. Each is compiled alone, so its code, and with that its modelled time, owes nothing to what was
/// built before. False if it has no pieces, or if anything fails: only a build of the whole file can say why.
bool build_in_pieces(const Tools& tools, const Target& target, std::string_view source,
                     const fs::path& folder, const Words& options, const Words& link_flags);

struct SectionStart {
    std::string file;
    int line = 0;
};

/// Where in the candidate each "file" of a library's debugging information starts. Empty if it was built
/// whole.
std::map<std::string, SectionStart> section_starts(const fs::path& library);

}  // namespace evokernel
